// Columns as ORC and DuckDB have them, with an array for each level of a nested type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/columnar/scalars.h"
#include "engine/values/column.h"
#include "schema/hive_type.h"

namespace drover {

enum class Timestamps { AsDateTime, AsText };  // for Pig; for SQL

// `data` holds, by the type:
//
//   boolean                        bool
//   tinyint, smallint, int, date   int32_t
//   bigint, timestamp              int64_t
//   float, double                  themselves
//   decimal                        Unscaled
//   string, binary                 std::string_view, empty for a null
//   array, map                     Range, of rows of the children: the elements, or the keys and the values
//   struct                         nothing; each member is a child with as many rows
struct NestedColumn {
  struct Range {
    uint64_t offset, length;
  };

  size_t rows = 0;
  bool* nulls = nullptr;
  void* data = nullptr;
  std::vector<NestedColumn> children;

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }

  // Makes `data`, with `convert(row)` for each row that is not null.
  template <class T, class Convert>
  void fill(Arena& arena, Convert convert) {
    T* values = arena.allocate<T>(rows);
    for (size_t row = 0; row < rows; ++row) values[row] = nulls[row] ? T() : static_cast<T>(convert(row));
    data = values;
  }
};

// Of the types that both forms hold alike.
std::optional<Kind> plainKind(HiveType::Kind kind);

// engine/storage/table_types.h says how our columns hold each type. Results may point into the argument.
// The ranges that `takeApart` makes follow each other.
NestedColumn takeApart(const Column& column, size_t rows, const HiveType& type, Arena& arena);
Column putTogether(const NestedColumn& column, const HiveType& type, Timestamps timestamps, Arena& arena);

}  // namespace drover
