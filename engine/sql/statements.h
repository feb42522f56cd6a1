// A script's statements: Hive's for tables, and whatever else DuckDB understands.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "engine/sql/tokens.h"
#include "engine/tables/destinations.h"

namespace drover::sql {

struct Select {};

struct Explain {
  bool analyze = false;
};

struct CreateTable {
  TableDefinition definition;
  std::optional<Mention> like;
  bool ifNotExists = false;
};

struct Insert {
  Mention table;
  WriteMode mode = WriteMode::Append;
  PartitionSpec partition;
  std::vector<Mention> columns;
  bool byName = false;  // the query's own names are the columns
};

// `INSERT OVERWRITE DIRECTORY`, and NPath's `INTO PATH`.
struct WriteFolder {
  Mention folder;
  TableFormat format;
};

struct LoadData {
  Mention files;
  Mention table;
  WriteMode mode = WriteMode::Append;
  PartitionSpec partition;
};

struct DropTable {
  Mention table;
  bool ifExists = false;
};

struct Describe {
  Mention table;  // if the catalog lacks it, DuckDB runs the statement
};

struct ShowTables {
  std::string database;  // empty: all
  std::string pattern = "*";
};

struct ShowDatabases {};

struct ShowPartitions {
  Mention table;
};

// Left to DuckDB: settings, macros, temporary tables, COPY.
struct Native {
  enum class Kind { Other, Setting, Definition, TemporaryTable };
  Kind kind = Kind::Other;
  Tokens head;  // of a temporary table: what precedes its query
};

// What earlier statements have made of names.
struct Namespace {
  std::string database = "default";
  std::set<std::string> temporaries;

  std::optional<std::string> tableNamed(std::string_view name) const;  // "db.table", unless it cannot be one of ours
};

struct Statement {
  std::variant<Select, Explain, CreateTable, Insert, WriteFolder, LoadData, DropTable, Describe, ShowTables,
               ShowDatabases, ShowPartitions, Native>
      action;
  Tokens query;  // the part that DuckDB runs, if any
  Namespace names;
  Span span;
};

// Statements that mean nothing here, such as Hive's settings, are left out.
std::vector<Statement> parseStatements(TokenSpan script, Namespace& names);

}  // namespace drover::sql
