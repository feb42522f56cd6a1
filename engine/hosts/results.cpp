#include "engine/hosts/results.h"

#include <fmt/format.h>

#include "diagnostics/error.h"
#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/print.h"

namespace drover::hosts {
namespace {

const Type& memberType(const Type& container, size_t index) {
  static const Type key(Kind::CharArray);
  if (container.kind() == Kind::Tuple) return container.fieldType(index);
  return container.kind() == Kind::Map && index % 2 == 0 ? key : container.member();
}

bool fits(Value value, const Type& type) {
  if (value.isNull() || type.kind() == Kind::Any) return true;
  if (value.kind() != type.kind() || !isContainer(type.kind())) return value.kind() == type.kind();
  size_t index = 0;
  for (const Value member : value.members()) {
    if (!fits(member, memberType(type, index++))) return false;
  }
  return index >= type.fields().size();
}

[[noreturn]] void refuse(Value value, const Type& type) {
  constexpr size_t kShown = 80;
  Arena arena;
  const bool fraction = value.kind() == Kind::Double && (type.kind() == Kind::Int || type.kind() == Kind::Long);
  throw Error(Fault::Data,
              fmt::format("it returned '{}' where its schema declares {}",
                          bytesToText(toText(value).substr(0, kShown), arena), type.describe()),
              {}, fraction ? "in Python 3, / gives a fraction and // a whole number" : "");
}

Value convertAtom(Value value, const Type& type, const Zone& zone, Arena& arena) {
  if (type.kind() == Kind::CharArray && value.kind() != Kind::Bytes) return Value::text(arena.copy(toText(value)));
  if (isContainer(value.kind())) refuse(value, type);
  const bool isText = value.kind() == Kind::CharArray;
  if (isText && value.bytes().empty()) return {};  // as it would be once stored and loaded
  const Value source = isText ? Value(Kind::Bytes, value.bytes()) : value;
  if (!canCast(source.kind(), type)) refuse(value, type);
  const Value cast = castValue(source, type, zone, arena);
  if (cast.isNull()) refuse(value, type);
  const bool whole = type.kind() == Kind::Int || type.kind() == Kind::Long || type.kind() == Kind::BigInteger;
  if (whole && isNumber(value.kind())) {
    const Value back = castValue(cast, value.kind(), zone, arena);
    if (compareValues(back, value) != 0 && !(value.kind() == Kind::Double && value.asDouble() == 0))
      refuse(value, type);
  }
  return cast;
}

// Fields past a tuple's declared width stay, as they do in Pig.
Value convert(Value value, const Type& type, const Zone& zone, Arena& arena) {
  if (fits(value, type)) return value;
  if (value.kind() != type.kind()) return convertAtom(value, type, zone, arena);
  ValueWriter writer(arena);
  size_t index = 0;
  for (const Value member : value.members()) writer.put(convert(member, memberType(type, index++), zone, arena));
  for (; index < type.fields().size(); ++index) writer.put(Value());
  return {type.kind(), writer.finish()};
}

}  // namespace

Column conform(const Column& results, size_t rows, const Type& declared, const Zone& zone, Arena& arena) {
  const bool flat = !isContainer(declared.kind());
  if (flat && results.kind == declared.kind()) return results;
  const Column column = Column::uninitialised(declared.kind(), rows, arena);
  for (size_t row = 0; row < rows; ++row) {
    const Value value = results.value(row);
    column.setValue(row, flat && value.kind() == declared.kind() ? value : convert(value, declared, zone, arena),
                    arena);
  }
  return column;
}

}  // namespace drover::hosts
