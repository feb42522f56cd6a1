// Making tuples, and reaching into tuples and maps.
#include <algorithm>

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

}  // namespace

void readFields(const Column& tuples, size_t rows, std::span<const FieldRequest> ascending, const Zone& zone,
                Arena& arena) {
  for (const auto& request : ascending) *request.into = Column::uninitialised(request.type.kind(), rows, arena);
  for (size_t row = 0; row < rows; ++row) {
    Members fields(tuples.texts()[row]);
    Value field;
    size_t read = 0;
    for (const auto& request : ascending) {
      if (request.index >= read) {
        fields.skip(request.index - read);
        field = fields.next();
        read = request.index + 1;
      }
      setAs(*request.into, row, field, request.type, zone, arena);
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
