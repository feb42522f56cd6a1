// Columns of a table's types as DuckDB's own vectors, and back: dates, timestamps, decimals, lists, maps and structs.
#pragma once

#include <string>

#include "engine/columnar/nested_column.h"
#include "engine/duckdb/database.h"
#include "engine/values/column.h"
#include "schema/hive_type.h"

namespace drover::duck {

LogicalType logicalType(const HiveType& type);
std::string sqlType(const HiveType& type);  // for CAST

// The nearest type that holds all its values: a wider number for an unsigned one, a string for a time or a UUID.
// Cast to its sqlType() before reading.
HiveType hiveTypeOf(duckdb_logical_type type);

// The vector has logicalType(type), and the column is as engine/storage/table_types.h says, with timestamps in either
// form. Each points into the other's bytes, as in flat_vectors.h.
void writeVector(const Column& column, size_t rows, const HiveType& type, duckdb_vector vector, Arena& arena);
Column readVector(duckdb_vector vector, size_t rows, const HiveType& type, Timestamps timestamps, Arena& arena);
NestedColumn readNested(duckdb_vector vector, size_t rows, const HiveType& type, Arena& arena);

}  // namespace drover::duck
