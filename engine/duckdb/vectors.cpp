#include "engine/duckdb/vectors.h"

#include <fmt/format.h>

#include "engine/duckdb/flat_vectors.h"

namespace drover::duck {
namespace {

using Hive = HiveType::Kind;

static_assert(sizeof(NestedColumn::Range) == sizeof(duckdb_list_entry));

struct Scalar {
  Hive kind;
  duckdb_type id;
  const char* sql;
  Kind slots;  // Null: its numbers are narrower than ours
};

constexpr Scalar kScalars[] = {
    {Hive::Boolean, DUCKDB_TYPE_BOOLEAN, "BOOLEAN", Kind::Boolean},
    {Hive::TinyInt, DUCKDB_TYPE_TINYINT, "TINYINT", Kind::Null},
    {Hive::SmallInt, DUCKDB_TYPE_SMALLINT, "SMALLINT", Kind::Null},
    {Hive::Int, DUCKDB_TYPE_INTEGER, "INTEGER", Kind::Int},
    {Hive::BigInt, DUCKDB_TYPE_BIGINT, "BIGINT", Kind::Long},
    {Hive::Float, DUCKDB_TYPE_FLOAT, "FLOAT", Kind::Float},
    {Hive::Double, DUCKDB_TYPE_DOUBLE, "DOUBLE", Kind::Double},
    {Hive::String, DUCKDB_TYPE_VARCHAR, "VARCHAR", Kind::CharArray},
    {Hive::Binary, DUCKDB_TYPE_BLOB, "BLOB", Kind::Bytes},
    {Hive::Date, DUCKDB_TYPE_DATE, "DATE", Kind::Int},
    {Hive::Timestamp, DUCKDB_TYPE_TIMESTAMP, "TIMESTAMP", Kind::Long},
};

const Scalar* findScalar(Hive kind) {
  const auto* found = std::ranges::find(kScalars, kind, &Scalar::kind);
  return found == std::end(kScalars) ? nullptr : found;
}

// For tinyint, smallint and decimal: calls `work` with DuckDB's numbers, and a zero of the type of ours.
template <class Work>
void withIntegers(const HiveType& type, void* theirs, Work work) {
  if (type.kind == Hive::TinyInt) return work(static_cast<int8_t*>(theirs), int32_t());
  if (type.kind == Hive::SmallInt) return work(static_cast<int16_t*>(theirs), int32_t());
  if (type.precision <= 4) return work(static_cast<int16_t*>(theirs), Unscaled());
  if (type.precision <= 9) return work(static_cast<int32_t*>(theirs), Unscaled());
  if (type.precision <= 18) return work(static_cast<int64_t*>(theirs), Unscaled());
  work(static_cast<Unscaled*>(theirs), Unscaled());
}

// A map is a list of structs.
duckdb_vector childOf(duckdb_vector vector, Hive kind, size_t index) {
  if (kind == Hive::Struct) return duckdb_struct_vector_get_child(vector, index);
  duckdb_vector entries = duckdb_list_vector_get_child(vector);
  return kind == Hive::Map ? duckdb_struct_vector_get_child(entries, index) : entries;
}

void writeNested(const NestedColumn& column, const HiveType& type, duckdb_vector vector) {
  if (const Scalar* scalar = findScalar(type.kind); scalar && scalar->slots != Kind::Null) {
    return writeFlat({scalar->slots, column.data, column.nulls}, column.rows, vector);
  }
  writeNulls(column.nulls, column.rows, vector);
  if (type.children.empty()) {
    return withIntegers(type, duckdb_vector_get_data(vector), [&]<class Theirs, class Ours>(Theirs* values, Ours) {
      for (size_t row = 0; row < column.rows; ++row) values[row] = static_cast<Theirs>(column.as<Ours>()[row]);
    });
  }
  if (type.kind != Hive::Struct) {
    std::memcpy(duckdb_vector_get_data(vector), column.data, column.rows * sizeof(duckdb_list_entry));
    duckdb_list_vector_reserve(vector, column.children[0].rows);
    duckdb_list_vector_set_size(vector, column.children[0].rows);
  }
  for (size_t i = 0; i < type.children.size(); ++i) {
    if (column.children[i].rows > 0) writeNested(column.children[i], type.children[i], childOf(vector, type.kind, i));
  }
}

}  // namespace

LogicalType logicalType(const HiveType& type) {
  if (const Scalar* scalar = findScalar(type.kind)) return duckdb_create_logical_type(scalar->id);
  if (type.kind == Hive::Decimal) return duckdb_create_decimal_type(type.precision, type.scale);
  std::vector<LogicalType> owned;
  std::vector<duckdb_logical_type> children;
  for (const HiveType& child : type.children) children.push_back(owned.emplace_back(logicalType(child)));
  if (type.kind == Hive::Array) return duckdb_create_list_type(children[0]);
  if (type.kind == Hive::Map) return duckdb_create_map_type(children[0], children[1]);
  std::vector<const char*> names;
  for (const std::string& name : type.names) names.push_back(name.c_str());
  return duckdb_create_struct_type(children.data(), names.data(), names.size());
}

std::string sqlType(const HiveType& type) {
  if (const Scalar* scalar = findScalar(type.kind)) return scalar->sql;
  if (type.kind == Hive::Decimal) return fmt::format("DECIMAL({},{})", type.precision, type.scale);
  if (type.kind == Hive::Array) return sqlType(type.children[0]) + "[]";
  if (type.kind == Hive::Map) return fmt::format("MAP({},{})", sqlType(type.children[0]), sqlType(type.children[1]));
  std::string members;
  for (size_t i = 0; i < type.children.size(); ++i) {
    members += fmt::format("{}{} {}", i == 0 ? "" : ",", quoteName(type.names[i]), sqlType(type.children[i]));
  }
  return fmt::format("STRUCT({})", members);
}

HiveType hiveTypeOf(duckdb_logical_type type) {
  const duckdb_type id = duckdb_get_type_id(type);
  const auto child = [](const LogicalType& owned) { return hiveTypeOf(owned); };
  if (const auto* scalar = std::ranges::find(kScalars, id, &Scalar::id); scalar != std::end(kScalars)) {
    return {scalar->kind};
  }
  switch (id) {
    case DUCKDB_TYPE_UTINYINT: return {Hive::SmallInt};
    case DUCKDB_TYPE_USMALLINT: return {Hive::Int};
    case DUCKDB_TYPE_UINTEGER: return {Hive::BigInt};
    case DUCKDB_TYPE_UBIGINT: return {Hive::Decimal, 20};
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UHUGEINT: return {Hive::Decimal, 38};
    case DUCKDB_TYPE_DECIMAL: return {Hive::Decimal, duckdb_decimal_width(type), duckdb_decimal_scale(type)};
    case DUCKDB_TYPE_TIMESTAMP_S:
    case DUCKDB_TYPE_TIMESTAMP_MS:
    case DUCKDB_TYPE_TIMESTAMP_NS:
    case DUCKDB_TYPE_TIMESTAMP_TZ: return {Hive::Timestamp};
    case DUCKDB_TYPE_LIST: return {.kind = Hive::Array, .children = {child(duckdb_list_type_child_type(type))}};
    case DUCKDB_TYPE_ARRAY: return {.kind = Hive::Array, .children = {child(duckdb_array_type_child_type(type))}};
    case DUCKDB_TYPE_MAP:
      return {.kind = Hive::Map,
              .children = {child(duckdb_map_type_key_type(type)), child(duckdb_map_type_value_type(type))}};
    case DUCKDB_TYPE_STRUCT: {
      HiveType members{Hive::Struct};
      for (idx_t i = 0; i < duckdb_struct_type_child_count(type); ++i) {
        const std::unique_ptr<char, void (*)(void*)> name(duckdb_struct_type_child_name(type, i), duckdb_free);
        members.names.push_back(*name == '\0' ? fmt::format("col{}", i + 1) : name.get());
        members.children.push_back(child(duckdb_struct_type_child_type(type, i)));
      }
      return members;
    }
    default: return {Hive::String};
  }
}

void writeVector(const Column& column, size_t rows, const HiveType& type, duckdb_vector vector, Arena& arena) {
  writeNested(takeApart(column, rows, type, arena), type, vector);
}

NestedColumn readNested(duckdb_vector vector, size_t rows, const HiveType& type, Arena& arena) {
  if (const Scalar* scalar = findScalar(type.kind); scalar && scalar->slots != Kind::Null) {
    const Column flat = readFlat(vector, scalar->slots, rows, arena);
    return {rows, flat.nulls, flat.data};
  }
  NestedColumn column{rows, readNulls(vector, rows, arena), duckdb_vector_get_data(vector)};
  if (type.children.empty()) {
    withIntegers(type, column.data, [&]<class Theirs, class Ours>(const Theirs* values, Ours) {
      column.fill<Ours>(arena, [&](size_t row) { return values[row]; });
    });
  }
  for (size_t i = 0; i < type.children.size(); ++i) {
    const size_t childRows = type.kind == Hive::Struct ? rows : duckdb_list_vector_get_size(vector);
    column.children.push_back(readNested(childOf(vector, type.kind, i), childRows, type.children[i], arena));
  }
  return column;
}

Column readVector(duckdb_vector vector, size_t rows, const HiveType& type, Timestamps timestamps, Arena& arena) {
  return putTogether(readNested(vector, rows, type, arena), type, timestamps, arena);
}

}  // namespace drover::duck
