// Making tuples, and reaching into tuples and maps.
#include <algorithm>
#include <limits>

#include "engine/plan/evaluate/operations.h"
#include "engine/values/cast.h"

namespace drover {
namespace {

// A container's bytes may hold other kinds than its type says.
void setAs(const Column& column, size_t row, Value value, const Type& type, const Zone& zone, Arena& arena) {
  if (value.kind() != column.kind && !value.isNull() && column.kind != Kind::Any) [[unlikely]] {
    value = castValue(value, type, zone, arena);
  }
  column.setValue(row, value, arena);
}

Column makeTuples(std::span<const Column> fields, const std::vector<bool>& spread, size_t rows, Arena& arena) {
  const Column tuples = Column::uninitialised(Kind::Tuple, rows, arena);
  ValueWriter writer(arena);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (i < spread.size() && spread[i] && !fields[i].nulls[row]) {
        writer.append(fields[i].texts()[row]);
      } else {
        writer.put(fields[i].value(row));
      }
    }
    tuples.set(row, writer.finish());
  }
  return tuples;
}

// A kernel over one container that keeps its nulls and gives bytes.
template <class Work>
Kernel reshaping(Kind kind, Work work) {
  return [=](std::span<const Column> arguments, size_t rows, Arena& arena) {
    const Column result{kind, arena.allocate<std::string_view>(rows), arguments[0].nulls};
    ValueWriter writer(arena);
    for (size_t row = 0; row < rows; ++row) result.texts()[row] = work(Members(arguments[0].texts()[row]), writer);
    return result;
  };
}

std::string_view entriesOf(Members map, ValueWriter& writer) {
  while (!map.empty()) {
    const char* start = map.rest().data();
    map.skip(2);
    writer.put(Kind::Tuple, {start, map.rest().data()});
  }
  return writer.finish();
}

Value lookUp(Members map, std::string_view key) {
  while (!map.empty()) {
    const bool found = map.next().bytes() == key;
    if (const Value value = map.next(); found) return value;
  }
  return {};
}

Column holdsNull(std::span<const Column> arguments, size_t rows, Arena& arena) {
  const Column result = Column::uninitialised(Kind::Boolean, rows, arena);
  for (size_t row = 0; row < rows; ++row) {
    const Value value = arguments[0].value(row);
    bool found = value.isNull();
    if (value.kind() == Kind::Tuple) {
      for (const Value field : value.members()) found |= field.isNull();
    }
    result.set(row, found);
  }
  return result;
}

// Takes the next field of each tuple. T is what the column holds, which is nearly always what the tuples hold too.
template <class T>
void takeFields(std::span<std::string_view> rests, const FieldRequest& request, const Zone& zone, Arena& arena) {
  constexpr bool kIsBytes = std::is_same_v<T, std::string_view>;
  const Column column = *request.into;
  for (size_t row = 0; row < rests.size(); ++row) {
    std::string_view& rest = rests[row];
    if (rest.size() < 2 || static_cast<Kind>(rest[0]) != column.kind || (kIsBytes && rest[1] == '\xFF')) [[unlikely]] {
      Members fields(rest);
      setAs(column, row, fields.next(), request.type, zone, arena);
      rest = fields.rest();
    } else if constexpr (kIsBytes) {
      const size_t length = static_cast<uint8_t>(rest[1]);
      column.set(row, T(rest.data() + 2, length));
      rest.remove_prefix(2 + length);
    } else {
      std::memcpy(column.as<T>() + row, rest.data() + 1, sizeof(T));
      column.nulls[row] = false;
      rest.remove_prefix(1 + sizeof(T));
    }
  }
}

}  // namespace

void readFields(const Column& tuples, size_t rows, std::span<const FieldRequest> ascending, const Zone& zone,
                Arena& arena) {
  const std::span rests(arena.allocate<std::string_view>(rows), rows);
  size_t read = std::numeric_limits<size_t>::max();
  for (const auto& request : ascending) {
    if (request.index < read) {
      std::copy_n(tuples.texts(), rows, rests.begin());
      read = 0;
    }
    for (size_t row = 0; row < rows && request.index > read; ++row) {
      Members fields(rests[row]);
      fields.skip(request.index - read);
      rests[row] = fields.rest();
    }
    read = request.index + 1;
    *request.into = Column::uninitialised(request.type.kind(), rows, arena);
    switch (slotWidth(request.type.kind())) {
      case 1: takeFields<bool>(rests, request, zone, arena); break;
      case 4: takeFields<uint32_t>(rests, request, zone, arena); break;
      case 8: takeFields<uint64_t>(rests, request, zone, arena); break;
      default: takeFields<std::string_view>(rests, request, zone, arena);
    }
  }
}

Kernel containerKernel(const Expr& expr, const Zone& zone) {
  if (const auto* make = expr.as<op::MakeTuple>()) {
    return [make](std::span<const Column> fields, size_t rows, Arena& arena) {
      return makeTuples(fields, make->spread, rows, arena);
    };
  }
  if (const auto* from = expr.as<op::FieldsFrom>()) {
    return reshaping(Kind::Tuple, [index = from->index](Members fields, ValueWriter&) {
      fields.skip(index);
      return fields.rest();
    });
  }
  if (const auto* entry = expr.as<op::LookUp>()) {
    return [entry, &expr, &zone](std::span<const Column> maps, size_t rows, Arena& arena) {
      const Column values = Column::uninitialised(expr.type.kind(), rows, arena);
      for (size_t row = 0; row < rows; ++row) {
        setAs(values, row, lookUp(Members(maps[0].texts()[row]), entry->key), expr.type, zone, arena);
      }
      return values;
    };
  }
  if (expr.as<op::Entries>()) return reshaping(Kind::Bag, entriesOf);
  return expr.as<op::HoldsNull>() ? holdsNull : Kernel();
}

}  // namespace drover
