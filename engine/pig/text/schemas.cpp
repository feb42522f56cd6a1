// The grammar of types and of what follows AS.
#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/suggest.h"
#include "engine/pig/text/grammar.h"

namespace drover::pig {
namespace {

std::optional<Kind> simpleKind(std::string_view key) {
  for (auto kind = Kind::Boolean; kind <= Kind::DateTime; kind = static_cast<Kind>(static_cast<int>(kind) + 1)) {
    if (Type(kind).describe() == key) return kind;
  }
  return std::nullopt;
}

std::string typeHint(std::string_view key) {
  if (key == "string" || key == "text" || key == "varchar" || key == "char") return "Pig's text type is chararray";
  if (key == "integer") return "did you mean 'int'?";
  if (key == "date" || key == "timestamp") return "did you mean 'datetime'?";
  return didYouMean(key, {"boolean", "int", "long", "float", "double", "biginteger", "bigdecimal", "chararray",
                          "bytearray", "datetime", "tuple", "bag", "map"});
}

}  // namespace

bool Grammar::atCast() {
  if (!in_.at("(")) return false;
  if (simpleKind(in_.peek(1).key))
    return in_.at(")", 2) &&
           (!in_.at("datetime", 1) || atName(3) || in_.at("(", 3) || in_.at("null", 3) || in_.peek(3).key.empty());
  if (in_.at("tuple", 1) || in_.at("bag", 1) || in_.at("map", 1)) return true;
  // The short forms, such as ({(int)}) and ([int]), hold nothing but brackets before the name of a type.
  size_t ahead = 1;
  while (ahead < 8 && (in_.at("(", ahead) || in_.at("{", ahead) || in_.at("[", ahead))) ++ahead;
  if (in_.at("(", 1)) return ahead == 2 && simpleKind(in_.peek(2).key) && !atName(2) && in_.at(",", 3);
  if (ahead == 2 && in_.at("]", 2) && in_.at(")", 3)) return atName(4) || in_.peek(4).kind == Token::Kind::Position;
  return ahead > 1 && !atName(ahead) && simpleKind(in_.peek(ahead).key) &&
         (in_.at(",", ahead + 1) || in_.at("]", ahead + 1) ||
          (in_.at(")", ahead + 1) && (in_.at("}", ahead + 2) || in_.at("]", ahead + 2))));
}

Type Grammar::type(bool namesAll) {
  const Level level(*this);
  if (const auto kind = simpleKind(in_.peek().key)) {
    in_.take();
    return *kind;
  }
  if (in_.accept("tuple") || in_.at("(")) {
    in_.expect("(");
    auto fields = declaredFields(namesAll);
    return fields.empty() ? Type::openTuple(Kind::Bytes) : Type::tuple(std::move(fields));
  }
  if (in_.accept("bag") || in_.at("{")) {
    in_.expect("{");
    std::string name;
    if (in_.peek().kind == Token::Kind::Word && in_.at(":", 1)) {
      name = in_.take().text;
      in_.take();
    }
    if (!in_.at("}") && !in_.at("tuple") && !in_.at("(")) in_.fail("a tuple", "a bag holds tuples: {(name: type)}");
    Type tuple = in_.at("}") ? Type::openTuple(Kind::Bytes) : type(namesAll);
    in_.expect("}");
    return Type::bag(std::move(tuple), name == "null" ? "" : name);
  }
  if (in_.accept("map") || in_.at("[")) {
    in_.expect("[");
    size_t unnamed = 0;
    Type value = in_.at("]") ? Kind::Bytes : declaredField(unnamed, namesAll).type;
    in_.expect("]");
    return Type::map(std::move(value));
  }
  in_.fail("a type", typeHint(in_.peek().key));
}

Field Grammar::declaredField(size_t& unnamed, bool namesAll) {
  const bool isNamed = in_.at("group") || (atName() && (in_.at(":", 1) || !simpleKind(in_.peek().key)));
  if (!isNamed && (in_.at(":", 1) || (in_.peek().kind == Token::Kind::Word && !simpleKind(in_.peek().key) &&
                                      !in_.at("tuple") && !in_.at("bag") && !in_.at("map")))) {
    identifier("the name of a field");
  }
  if (isNamed) {
    std::string name(in_.take().text);
    return {std::move(name), in_.accept(":") ? type(namesAll) : Kind::Bytes};
  }
  Field field{.type = type(namesAll)};
  const Kind kind = field.type.kind();
  const auto* prefix = kind == Kind::Tuple ? "tuple" : kind == Kind::Bag ? "bag" : kind == Kind::Map ? "map" : "val";
  if (namesAll) field.name = fmt::format("{}_{}", prefix, unnamed++);
  return field;
}

// Up to and with the closing parenthesis.
std::vector<Field> Grammar::declaredFields(bool namesAll) {
  std::vector<Field> fields;
  std::set<std::string> names;
  size_t unnamed = 0;
  while (!in_.accept(")")) {
    if (!fields.empty() && !in_.accept(",")) in_.fail("',' or ')'", "a field is written name:type");
    const Span span = in_.spanOf(in_.peek());
    fields.push_back(declaredField(unnamed, namesAll));
    if (const auto& name = fields.back().name; !name.empty() && !names.insert(name).second) {
      throw Error(Fault::Definition, fmt::format("two fields are named '{}'", name), span);
    }
  }
  return fields;
}

std::optional<DeclaredFields> Grammar::asClause() {
  if (!in_.accept("as")) return std::nullopt;
  const size_t start = in_.position();
  size_t unnamed = 0;
  auto fields = in_.accept("(") ? declaredFields(true) : std::vector{declaredField(unnamed, true)};
  if (fields.empty()) return std::nullopt;
  return DeclaredFields{std::move(fields), in_.spanFrom(start)};
}

}  // namespace drover::pig
