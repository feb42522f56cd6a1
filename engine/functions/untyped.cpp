#include "engine/functions/untyped.h"

#include "diagnostics/error.h"
#include "engine/values/cast.h"

namespace drover {
namespace {

Column rowsOf(std::span<const Column> arguments, size_t rows, Arena& arena) {
  const auto result = Column::make(Kind::Bag, rows, arena);
  ValueWriter writer(arena);
  for (size_t row = 0; row < rows; ++row) {
    const Value value = arguments[0].value(row);
    if (value.kind() == Kind::Bag) {
      result.set(row, value.bytes());
      continue;
    }
    if (value.kind() == Kind::Tuple) {
      writer.put(value);
    } else if (value.kind() == Kind::Map) {
      for (auto entries = value.members(); !entries.empty();) {
        const size_t start = writer.open(Kind::Tuple);
        writer.put(entries.next());
        writer.put(entries.next());
        writer.close(start);
      }
    } else {
      const size_t start = writer.open(Kind::Tuple);
      writer.put(value);
      writer.close(start);
    }
    result.set(row, writer.finish());
  }
  return result;
}

Column fieldsOf(std::span<const Column> arguments, size_t rows, Arena& arena) {
  const auto result = Column::make(Kind::Any, rows, arena);
  ValueWriter writer(arena);
  const auto positions = arguments.subspan(1);
  for (size_t row = 0; row < rows; ++row) {
    const auto putFields = [&](Value tuple, bool asTuple) {
      const size_t start = asTuple ? writer.open(Kind::Tuple) : 0;
      for (const auto& position : positions) writer.put(tuple.members().at(position.as<int32_t>()[row]));
      if (asTuple) writer.close(start);
    };
    Value value = arguments[0].value(row);
    if (value.kind() == Kind::Bytes) value = castValue(value, Kind::Tuple, Zone(), arena);
    if (value.kind() == Kind::Tuple) {
      putFields(value, positions.size() > 1);
    } else if (value.kind() == Kind::Bag) {
      const size_t start = writer.open(Kind::Bag);
      for (const Value tuple : value.members()) putFields(tuple, true);
      writer.close(start);
    } else if (value.isNull()) {
      continue;
    } else {
      throw Error(Fault::Data, "a value of type " + Type(value.kind()).describe() + " has no fields");
    }
    if (const auto tagged = writer.finish(); !Value::decode(tagged).isNull()) result.set(row, tagged);
  }
  return result;
}

std::function<Binding(const CallSite&)> always(Type result, Kernel kernel) {
  return [=](const CallSite& site) {
    if (site.arguments.empty()) throw Error(Fault::Definition, "this function needs an argument");
    std::vector<Type> parameters(site.arguments.size(), Kind::Int);
    parameters.front() = Kind::Any;
    return Binding{{"", result}, std::move(parameters), [=](Context&) { return kernel; }};
  };
}

}  // namespace

std::vector<Function> untypedFunctions() {
  return {{std::string(kRowsOfAny), "(value) -> bag", "The rows that FLATTEN makes of an untyped value.",
           always(Type::bag(Kind::Tuple), rowsOf)},
          {std::string(kProjectAny), "(value, position: int..) -> bytearray",
           "What a dot takes from an untyped tuple or bag.", always(Kind::Any, fieldsOf)}};
}

}  // namespace drover
