// Columns as DuckDB vectors and back, without copying bytes. Whatever is held as bytes is a BLOB, except chararrays.
#pragma once

#include "engine/duckdb/database.h"
#include "engine/values/column.h"

namespace drover::duck {

LogicalType flatType(Kind kind);

// The vector points into the column's bytes, which must stay until DuckDB asks for the next chunk.
void writeFlat(const Column& column, size_t rows, duckdb_vector vector);

// The column points into the vector.
Column readFlat(duckdb_vector vector, Kind kind, size_t rows, Arena& arena);

void writeNulls(const bool* nulls, size_t rows, duckdb_vector vector);
bool* readNulls(duckdb_vector vector, size_t rows, Arena& arena);

}  // namespace drover::duck
