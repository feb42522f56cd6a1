#include "engine/columnar/nested_column.h"

#include <fmt/format.h>

#include "diagnostics/error.h"
#include "engine/values/cast.h"
#include "engine/values/cast_column.h"
#include "engine/values/maps.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;

template <class T>
T require(std::optional<T> converted, Value value, const HiveType& type) {
  if (converted) return *converted;
  throw Error(Fault::Data, fmt::format("{} does not fit the type {}", quoteExcerpt(toText(value)), type.text()));
}

NestedColumn takeValuesApart(std::span<const Value> values, const HiveType& type, Arena& arena);

void takeContainersApart(std::span<const Value> values, const HiveType& type, NestedColumn& column, Arena& arena) {
  std::vector<std::vector<Value>> children(type.children.size());
  if (type.kind == Hive::Struct) {
    for (const Value tuple : values) {
      Members members = tuple.members();
      for (auto& child : children) child.push_back(members.next());
    }
  } else {
    const bool wrapped = type.kind == Hive::Array && type.children[0].kind != Hive::Struct;
    column.data = arena.allocate<NestedColumn::Range>(values.size());
    for (size_t row = 0; row < values.size(); ++row) {
      const size_t offset = children[0].size();
      for (Members members = values[row].members(); !members.empty();) {
        for (auto& child : children) child.push_back(wrapped ? members.next().members().next() : members.next());
      }
      column.as<NestedColumn::Range>()[row] = {offset, children[0].size() - offset};
    }
  }
  for (size_t i = 0; i < children.size(); ++i) {
    column.children.push_back(takeValuesApart(children[i], type.children[i], arena));
  }
}

NestedColumn takeValuesApart(std::span<const Value> values, const HiveType& type, Arena& arena) {
  if (const auto kind = plainKind(type.kind)) {
    const Column plain = Column::uninitialised(*kind, values.size(), arena);
    for (size_t row = 0; row < values.size(); ++row) {
      const Value value = values[row];  // a map's key is text, whatever its type
      const bool isKey = value.kind() == Kind::CharArray && !isHeldAsBytes(*kind);
      plain.setValue(row, isKey ? castValue({Kind::Bytes, value.bytes()}, *kind, {}, arena) : value, arena);
    }
    return {values.size(), plain.nulls, plain.data};
  }
  NestedColumn column{values.size(), arena.allocate<bool>(values.size())};
  for (size_t row = 0; row < values.size(); ++row) column.nulls[row] = values[row].isNull();
  if (type.kind == Hive::Date) {
    column.fill<int32_t>(arena, [&](size_t row) { return require(parseDate(values[row].bytes()), values[row], type); });
  } else if (type.kind == Hive::Timestamp) {
    column.fill<int64_t>(arena, [&](size_t row) { return require(timestampOf(values[row]), values[row], type); });
  } else if (type.kind == Hive::Decimal) {
    column.fill<Unscaled>(arena, [&](size_t row) {
      return require(parseDecimal(values[row].bytes(), type.precision, type.scale, true), values[row], type);
    });
  } else {
    takeContainersApart(values, type, column, arena);
  }
  return column;
}

template <class Print>
Column printEach(const NestedColumn& column, Kind kind, Arena& arena, Print print) {
  auto* texts = arena.allocate<std::string_view>(column.rows);
  for (size_t row = 0; row < column.rows; ++row) texts[row] = column.nulls[row] ? std::string_view() : print(row);
  return {kind, texts, column.nulls};
}

Column putContainersTogether(const NestedColumn& column, const HiveType& type, Timestamps timestamps, Arena& arena) {
  std::vector<Column> children;
  for (size_t i = 0; i < type.children.size(); ++i) {
    const bool isKey = type.kind == Hive::Map && i == 0;
    children.push_back(
        putTogether(column.children[i], type.children[i], isKey ? Timestamps::AsText : timestamps, arena));
  }
  ValueWriter out(arena);
  if (type.kind == Hive::Struct) {
    return printEach(column, Kind::Tuple, arena, [&](size_t row) {
      for (const Column& child : children) out.put(child.value(row));
      return out.finish();
    });
  }
  const auto* ranges = column.as<NestedColumn::Range>();
  if (type.kind == Hive::Array) {
    const bool wrapped = type.children[0].kind != Hive::Struct;
    return printEach(column, Kind::Bag, arena, [&](size_t row) {
      for (size_t i = ranges[row].offset; i < ranges[row].offset + ranges[row].length; ++i) {
        const size_t tuple = wrapped ? out.open(Kind::Tuple) : 0;
        out.put(children[0].value(i));
        if (wrapped) out.close(tuple);
      }
      return out.finish();
    });
  }
  const Column keys = castColumn(children[0], column.children[0].rows, Kind::CharArray, {}, arena);
  return printEach(column, Kind::Map, arena, [&](size_t row) {
    for (size_t i = ranges[row].offset; i < ranges[row].offset + ranges[row].length; ++i) {
      if (keys.nulls[i]) throw Error(Fault::Data, "a map has null for a key");
      out.put(keys.value(i));
      out.put(children[1].value(i));
    }
    dropRepeatedKeys(out, 0);
    return out.finish();
  });
}

}  // namespace

std::optional<Kind> plainKind(Hive kind) {
  switch (kind) {
    case Hive::Boolean: return Kind::Boolean;
    case Hive::TinyInt:
    case Hive::SmallInt:
    case Hive::Int: return Kind::Int;
    case Hive::BigInt: return Kind::Long;
    case Hive::Float: return Kind::Float;
    case Hive::Double: return Kind::Double;
    case Hive::String: return Kind::CharArray;
    case Hive::Binary: return Kind::Bytes;
    default: return std::nullopt;
  }
}

NestedColumn takeApart(const Column& column, size_t rows, const HiveType& type, Arena& arena) {
  if (plainKind(type.kind) == column.kind) return {rows, column.nulls, column.data};
  const std::span<Value> values(arena.allocate<Value>(rows), rows);
  for (size_t row = 0; row < rows; ++row) values[row] = column.value(row);
  return takeValuesApart(values, type, arena);
}

Column putTogether(const NestedColumn& column, const HiveType& type, Timestamps timestamps, Arena& arena) {
  if (const auto kind = plainKind(type.kind)) return {*kind, column.data, column.nulls};
  switch (type.kind) {
    case Hive::Date:
      return printEach(column, Kind::CharArray, arena,
                       [&](size_t row) { return printDate(column.as<int32_t>()[row], arena); });
    case Hive::Timestamp: {
      const bool asText = timestamps == Timestamps::AsText;
      return printEach(column, asText ? Kind::CharArray : Kind::DateTime, arena, [&](size_t row) {
        return (asText ? printTimestamp : timestampAsDateTime)(column.as<int64_t>()[row], arena);
      });
    }
    case Hive::Decimal:
      return printEach(column, Kind::BigDecimal, arena,
                       [&](size_t row) { return printDecimal(column.as<Unscaled>()[row], type.scale, arena); });
    default: return putContainersTogether(column, type, timestamps, arena);
  }
}

}  // namespace drover
