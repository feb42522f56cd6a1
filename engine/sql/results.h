// A query's result as a table would hold it: with Hive's types, in our own columns.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/sql/database_session.h"

namespace drover::sql {

// A query whose columns have exactly the types of its fields.
struct TypedQuery {
  Tokens sql;
  std::vector<TableField> fields;
};

// A sum of integers has 128 bits in DuckDB. In a table it is a bigint, as in Hive; on the screen it need not overflow.
enum class Sums { AsBigInt, AsDecimal };

bool holdsExactly(duckdb_logical_type column, const HiveType& type);

// Casts what Hive has no type for: unsigned integers to wider ones, and a time, an interval or a UUID to text.
TypedQuery withHiveTypes(TokenSpan query, const std::vector<ResultColumn>& columns, Sums sums);

// One column of a query that is built on another: one of that one's, or null, cast to the field's type.
struct Projection {
  std::optional<size_t> column;
  TableField field;
};
TypedQuery project(TokenSpan query, const std::vector<Projection>& columns);

// Starts the query. Its columns are pigType() of the fields, with timestamps as text.
std::unique_ptr<Source> readResult(DatabaseSession& session, const TypedQuery& query, unsigned threads);

// The rows of a small query, as text.
RowCollector collectRows(DatabaseSession& session, TokenSpan query, Context& context);

}  // namespace drover::sql
