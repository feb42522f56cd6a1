// Runs NPath. DuckDB sorts the input into a temporary table, our matcher walks the conditions' values in that order,
// and the call becomes a subquery on the rows where a match starts.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "engine/sql/database_session.h"
#include "engine/sql/path_call.h"
#include "engine/sql/path_select.h"

namespace drover::sql {

enum class Purpose {
  Run,
  Explain,  // partitions are chosen, but no rows are read
  Inspect,  // tables have no partitions
  Trace,    // and NPath makes no temporary table: its SQL only shows where each column comes from
};

class PathSearches {
 public:
  PathSearches(DatabaseSession& session, Context& context) : session_(session), context_(context) {}

  // The statement with a subquery for each call. It can be run until `clear`.
  Tokens expand(TokenSpan statement, Purpose purpose);
  void clear();

 private:
  Tokens search(const PathCall& call, const std::vector<TokenSpan>& withClauses, Purpose purpose);
  std::vector<std::string> checkInput(const PathCall& call, const std::vector<TokenSpan>& withClauses);
  std::vector<int32_t> match(const PathCall& call, const std::string& table);
  bool isAggregate(const std::string& function);

  DatabaseSession& session_;
  Context& context_;
  size_t tables_ = 0;
  std::optional<std::set<std::string>> aggregates_;
};

}  // namespace drover::sql
