#include "engine/values/schema_text.h"

#include <fmt/format.h>

#include <optional>

#include "diagnostics/error.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr int kDeepest = 200;

std::optional<Kind> kindNamed(std::string_view name) {
  const std::string word = lowerCase(name);
  if (word == "bytearray") return Kind::Any;
  if (word == "tuple") return Kind::Tuple;
  if (word == "bag") return Kind::Bag;
  if (word == "map") return Kind::Map;
  for (auto kind = Kind::Boolean; kind <= Kind::DateTime; kind = static_cast<Kind>(static_cast<int>(kind) + 1)) {
    if (Type(kind).describe() == word) return kind;
  }
  return {};
}

class SchemaReader {
 public:
  explicit SchemaReader(std::string_view text) : text_(text) {}

  Type whole() {
    Type row = Type::tuple(fields(0));
    if (skipSpace(); at_ < text_.size()) fail("','");
    return row;
  }

 private:
  std::vector<Field> fields(int depth) {
    std::vector<Field> all;
    do all.push_back(field(depth));
    while (take(','));
    return all;
  }

  Field field(int depth) {
    const size_t start = at_;
    const std::string name = word();
    if (!name.empty() && take(':')) return {name, type(depth)};
    if (!name.empty() && !kindNamed(name)) return {name, Kind::Any};
    at_ = start;
    return {"", type(depth)};
  }

  Type type(int depth) {
    if (depth > kDeepest) fail(fmt::format("at most {} levels of nesting", kDeepest));
    skipSpace();
    const size_t start = at_;
    const std::string name = word();
    const auto kind = kindNamed(name);
    if ((name.empty() || kind == Kind::Tuple) && take('(')) return tuple(depth + 1);
    if ((name.empty() || kind == Kind::Bag) && take('{')) return bag(depth + 1);
    if ((name.empty() || kind == Kind::Map) && take('[')) return map(depth + 1);
    if (kind) return *kind;
    at_ = start;
    fail("a type");
  }

  Type tuple(int depth) { return take(')') ? Type(Kind::Tuple) : Type::tuple(closedBy(')', fields(depth))); }
  Type map(int depth) { return take(']') ? Type(Kind::Map) : Type::map(closedBy(']', field(depth).type)); }

  Type bag(int depth) {
    if (take('}')) return Kind::Bag;
    auto inner = closedBy('}', fields(depth));
    if (inner.size() == 1 && inner[0].type.kind() == Kind::Tuple) return Type::bag(inner[0].type, inner[0].name);
    return Type::bag(Type::tuple(std::move(inner)));
  }

  template <class T>
  T closedBy(char bracket, T contents) {
    if (!take(bracket)) fail(fmt::format("'{}'", bracket));
    return contents;
  }

  std::string word() {
    skipSpace();
    const size_t start = at_;
    while (at_ < text_.size()) {
      if (text_.substr(at_).starts_with("::")) {
        at_ += 2;
      } else if (isWordCharacter(text_[at_])) {
        ++at_;
      } else {
        break;
      }
    }
    return std::string(text_.substr(start, at_ - start));
  }

  bool take(char c) {
    skipSpace();
    const bool there = at_ < text_.size() && text_[at_] == c;
    at_ += there;
    return there;
  }

  void skipSpace() {
    while (at_ < text_.size() && isSpace(text_[at_])) ++at_;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    const auto where = at_ < text_.size() ? fmt::format("at '{}'", text_.substr(at_, 20)) : "at its end";
    throw Error(Fault::Definition,
                fmt::format("bad schema '{}': expected {} {}", text_.substr(0, 200), expected, where));
  }

  std::string_view text_;
  size_t at_ = 0;
};

}  // namespace

Type parseSchema(std::string_view text) { return SchemaReader(text).whole(); }

}  // namespace drover
