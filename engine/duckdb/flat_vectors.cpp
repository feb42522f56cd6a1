#include "engine/duckdb/flat_vectors.h"

#include <cstring>

#include "engine/values/packed_text.h"

namespace drover::duck {

static_assert(sizeof(PackedText) == sizeof(duckdb_string_t));

LogicalType flatType(Kind kind) {
  switch (kind) {
    case Kind::Boolean: return duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN);
    case Kind::Int: return duckdb_create_logical_type(DUCKDB_TYPE_INTEGER);
    case Kind::Long: return duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    case Kind::Float: return duckdb_create_logical_type(DUCKDB_TYPE_FLOAT);
    case Kind::Double: return duckdb_create_logical_type(DUCKDB_TYPE_DOUBLE);
    case Kind::CharArray: return duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    default: return duckdb_create_logical_type(DUCKDB_TYPE_BLOB);
  }
}

void writeFlat(const Column& column, size_t rows, duckdb_vector vector) {
  void* data = duckdb_vector_get_data(vector);
  if (isHeldAsBytes(column.kind)) {
    const std::string_view* texts = column.texts();
    for (size_t row = 0; row < rows; ++row) static_cast<PackedText*>(data)[row] = PackedText::of(texts[row]);
  } else {
    std::memcpy(data, column.data, rows * slotWidth(column.kind));
  }
  writeNulls(column.nulls, rows, vector);
}

void writeNulls(const bool* nulls, size_t rows, duckdb_vector vector) {
  if (!std::memchr(nulls, 1, rows)) return;
  duckdb_vector_ensure_validity_writable(vector);
  uint64_t* valid = duckdb_vector_get_validity(vector);
  for (size_t row = 0; row < rows; ++row) valid[row / 64] &= ~(uint64_t{nulls[row]} << (row % 64));
}

bool* readNulls(duckdb_vector vector, size_t rows, Arena& arena) {
  bool* nulls = arena.allocate<bool>(rows);
  if (const uint64_t* valid = duckdb_vector_get_validity(vector)) {
    for (size_t row = 0; row < rows; ++row) nulls[row] = !(valid[row / 64] >> (row % 64) & 1);
  } else {
    std::memset(nulls, 0, rows);
  }
  return nulls;
}

Column readFlat(duckdb_vector vector, Kind kind, size_t rows, Arena& arena) {
  Column column{kind, duckdb_vector_get_data(vector), readNulls(vector, rows, arena)};
  if (isHeldAsBytes(kind)) {
    const auto* packed = column.as<PackedText>();
    column.data = arena.allocate<std::string_view>(rows);
    for (size_t row = 0; row < rows; ++row) column.texts()[row] = column.nulls[row] ? "" : packed[row].view();
  } else if (kind == Kind::Boolean) {
    // The byte behind a null may be neither 0 nor 1.
    const auto* bytes = column.as<uint8_t>();
    column.data = arena.allocate<bool>(rows);
    for (size_t row = 0; row < rows; ++row) column.as<bool>()[row] = bytes[row] != 0;
  }
  return column;
}

}  // namespace drover::duck
