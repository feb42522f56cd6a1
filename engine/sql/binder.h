// Readies a statement for DuckDB: shows it the tables that the statement reads, and runs NPath.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/sql/path_search.h"
#include "engine/sql/references.h"
#include "engine/sql/results.h"
#include "engine/sql/statements.h"

namespace drover::sql {

class Binder {
 public:
  Binder(DatabaseSession& session, const JobSetup& setup, Context& context)
      : session_(session), setup_(setup), context_(context), searches_(session, context) {}

  // The statement's query as DuckDB is to get it. It can be run until the next call.
  Tokens bind(const Statement& statement, Purpose purpose);

  // Nothing if its columns depend on data, and the purpose is not to run.
  std::optional<TypedQuery> bindQuery(const Statement& statement, Purpose purpose, Sums sums);

  // A temporary view or a macro was defined on this statement's tables: every later statement may read them.
  void keepTablesOf(const Statement& statement);

  struct Scan {
    Table table;
    size_t partitionsRead = 0;
  };
  const std::vector<Scan>& scans() const { return scans_; }  // of the last statement

 private:
  void bindTable(const std::string& name, const std::vector<const TableReference*>& references, Purpose purpose);
  void noteFiles(TokenSpan paths);
  void checkExists(const TableReference& reference);

  DatabaseSession& session_;
  const JobSetup& setup_;
  Context& context_;
  PathSearches searches_;
  std::set<std::string> kept_;
  std::vector<Scan> scans_;
};

}  // namespace drover::sql
