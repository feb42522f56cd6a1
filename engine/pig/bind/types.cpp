#include "engine/pig/bind/types.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/error.h"

namespace drover::pig {
namespace {

// Whether a script would see no difference.
bool looksSame(const Type& a, const Type& b) {
  if (isByteArray(a.kind()) && isByteArray(b.kind())) return true;
  if (a.kind() != b.kind()) return false;
  if (!isContainer(a.kind())) return true;
  return a.isOpen() == b.isOpen() && looksSame(a.member(), b.member()) &&
         std::ranges::equal(a.fields(), b.fields(), looksSame, &Field::type, &Field::type);
}

std::optional<Type> commonTuple(const Type& a, const Type& b) {
  if (a.isOpen() || b.isOpen() || a.fields().size() != b.fields().size()) return openTupleOf({}, {a, b});
  auto fields = a.fields();
  const bool isNamed = std::ranges::any_of(fields, [](const Field& field) { return !field.name.empty(); });
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto type = commonType(fields[i].type, b.fieldType(i));
    if (!type) return std::nullopt;
    fields[i] = {isNamed ? fields[i].name : b.fields()[i].name, *type};
  }
  return Type::tuple(std::move(fields));
}

}  // namespace

std::optional<Type> commonType(const Type& a, const Type& b, Insides insides) {
  if (isByteArray(a.kind()) && isByteArray(b.kind())) return a.kind() == b.kind() ? a : Kind::Any;
  if (isByteArray(a.kind())) return b;
  if (isByteArray(b.kind())) return a;
  if (isNumber(a.kind()) && isNumber(b.kind())) return std::max(a.kind(), b.kind());
  if (a.kind() != b.kind()) return std::nullopt;
  if (!isContainer(a.kind())) return a;
  if (insides == Insides::Forget && !looksSame(a, b)) return a.kind() == Kind::Bag ? Type::bag(Kind::Tuple) : a.kind();
  if (a.kind() == Kind::Tuple) return commonTuple(a, b);
  if (a.kind() == Kind::Map) {
    const bool bothTyped = !isByteArray(a.member().kind()) && !isByteArray(b.member().kind());
    return Type::map(bothTyped || looksSame(a, b) ? commonType(a.member(), b.member()).value_or(Kind::Any) : Kind::Any);
  }
  const auto tuple = commonTuple(a.member(), b.member());
  return tuple ? std::optional(Type::bag(*tuple, a.tupleName())) : std::nullopt;
}

Type refine(const Type& declared, const Type& actual, bool keepsNames) {
  if (isByteArray(declared.kind())) return actual;
  const bool isUntyped = isByteArray(actual.kind());
  if (!isContainer(declared.kind()) || (!isUntyped && actual.kind() != declared.kind())) return declared;
  const Type& member = isUntyped ? actual : actual.member();
  if (declared.kind() == Kind::Map) {
    const bool forgets = isByteArray(declared.member().kind()) && !isByteArray(member.kind());
    return Type::map(forgets ? Kind::Any : refine(declared.member(), member, keepsNames));
  }
  if (declared.kind() == Kind::Bag)
    return Type::bag(refine(declared.member(), member, keepsNames), declared.tupleName());
  if (declared.isOpen()) return isUntyped ? Type::openTuple(actual) : actual;

  auto fields = declared.fields();
  const bool isClosed = !isUntyped && !actual.isOpen();
  if (isClosed && actual.fields().size() != fields.size()) {
    throw Error(Fault::Definition, fmt::format("{} has {} fields, and {} has {}", declared.describe(), fields.size(),
                                               actual.describe(), actual.fields().size()));
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].type = refine(fields[i].type, isUntyped ? actual : actual.fieldType(i), keepsNames);
    if (keepsNames && isClosed && fields[i].name.empty()) fields[i].name = actual.fields()[i].name;
  }
  return Type::tuple(std::move(fields));
}

Type openTupleOf(const std::vector<Type>& fields, const std::vector<Type>& spread) {
  const auto isBytes = [](const Type& type) { return type.kind() == Kind::Bytes; };
  const auto holdsBytes = [&](const Type& tuple) {
    return tuple.isOpen() ? isBytes(tuple.member()) : std::ranges::all_of(tuple.fields(), isBytes, &Field::type);
  };
  return Type::openTuple(std::ranges::all_of(fields, isBytes) && std::ranges::all_of(spread, holdsBytes) ? Kind::Bytes
                                                                                                         : Kind::Any);
}

std::string withArticle(const Type& type) {
  switch (type.kind()) {
    case Kind::Int: return "an int";
    case Kind::Tuple: return "a tuple";
    case Kind::Bag: return "a bag";
    case Kind::Map: return "a map";
    default: return "a " + type.describe();
  }
}

}  // namespace drover::pig
