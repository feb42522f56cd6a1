#include "schema/hive_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "diagnostics/error.h"
#include "diagnostics/suggest.h"
#include "system/ascii.h"

namespace drover {
namespace {

using Kind = HiveType::Kind;

constexpr int kMaxDepth = 100;
constexpr int kMaxPrecision = 38, kDefaultPrecision = 10;

struct TypeName {
  std::string_view name;
  Kind kind;
};

// The first name of each kind is the one that is printed.
constexpr auto kNames = std::to_array<TypeName>({
    {"boolean", Kind::Boolean}, {"tinyint", Kind::TinyInt}, {"smallint", Kind::SmallInt},
    {"int", Kind::Int},         {"bigint", Kind::BigInt},   {"float", Kind::Float},
    {"double", Kind::Double},   {"decimal", Kind::Decimal}, {"string", Kind::String},
    {"binary", Kind::Binary},   {"date", Kind::Date},       {"timestamp", Kind::Timestamp},
    {"array", Kind::Array},     {"map", Kind::Map},         {"struct", Kind::Struct},
    {"integer", Kind::Int},     {"numeric", Kind::Decimal}, {"varchar", Kind::String},
    {"char", Kind::String},
});

// What users of Pig write.
constexpr auto kPigNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"chararray", "string"},
    {"long", "bigint"},
    {"bytearray", "binary"},
    {"datetime", "timestamp"},
    {"bigdecimal", "decimal(38,10)"},
    {"bag", "array<..>"},
    {"tuple", "struct<..>"},
});

bool inWord(char c) { return isWordCharacter(c) || (c & 0x80) != 0; }

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : text_(text), rest_(text) {}

  HiveType whole() {
    HiveType result = type(0);
    skipSpace();
    if (!rest_.empty()) fail(fmt::format("unexpected '{}'", rest_));
    return result;
  }

 private:
  [[noreturn]] void fail(std::string_view what) const {
    throw Error(Fault::Definition, fmt::format("{} in the type '{}'", what, text_.substr(0, 200)), {},
                rest_.empty() ? "inside YAML's braces, put a type that holds a comma in quotes" : "");
  }

  void skipSpace() {
    while (!rest_.empty() && isSpace(rest_.front())) rest_.remove_prefix(1);
  }

  bool take(char c) {
    skipSpace();
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char c) {
    if (!take(c)) fail(fmt::format("expected '{}'", c));
  }

  std::string word() {
    const bool quoted = take('`');
    const size_t length =
        quoted ? std::min(rest_.find('`'), rest_.size()) : std::ranges::find_if_not(rest_, inWord) - rest_.begin();
    std::string result(rest_.substr(0, length));
    rest_.remove_prefix(length);
    if (quoted) expect('`');
    return result;
  }

  int number() {
    const std::string digits = word();
    int value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size()) fail("expected a number");
    return value;
  }

  static Error unknown(const std::string& name) {
    std::vector<std::string> known;
    for (const auto& each : kNames) known.emplace_back(each.name);
    std::string hint = didYouMean(name, known);
    for (const auto& [pig, hive] : kPigNames) {
      if (pig == name) hint = fmt::format("fields take Hive's type names: write {}", hive);
    }
    return {Fault::Definition, fmt::format("unknown type '{}'", name), {}, hint};
  }

  void decimal(HiveType& result) {
    result.precision = kDefaultPrecision;
    if (!take('(')) return;
    result.precision = number();
    if (take(',')) result.scale = number();
    expect(')');
    if (result.precision < 1 || result.precision > kMaxPrecision || result.scale > result.precision) {
      throw Error(Fault::Definition, "a decimal has 1 to 38 digits, and its scale is at most that many");
    }
  }

  void members(HiveType& result, int depth) {
    do {
      std::string name = word();
      if (name.empty()) fail("expected a member's name");
      if (std::ranges::contains(result.names, name)) fail(fmt::format("two members are named '{}'", name));
      result.names.push_back(std::move(name));
      take(':');
      result.children.push_back(type(depth + 1));
    } while (take(','));
  }

  HiveType type(int depth) {
    if (depth > kMaxDepth) fail(fmt::format("more than {} levels", kMaxDepth));
    const std::string name = lowerCase(word());
    if (name.empty()) fail("expected a type's name");
    const auto known = std::ranges::find(kNames, name, &TypeName::name);
    if (known == kNames.end()) throw unknown(name);

    HiveType result{known->kind};
    if (result.kind == Kind::Decimal) {
      decimal(result);
    } else if (name.ends_with("char") && take('(')) {
      number();
      expect(')');
    } else if (result.kind == Kind::Double) {
      const auto before = rest_;
      if (lowerCase(word()) != "precision") rest_ = before;
    } else if (result.kind >= Kind::Array) {
      expect('<');
      if (result.kind == Kind::Struct) {
        members(result, depth);
      } else {
        result.children.push_back(type(depth + 1));
      }
      if (result.kind == Kind::Map) {
        if (result.children[0].kind >= Kind::Array) fail("a map's key is not a simple type");
        expect(',');
        result.children.push_back(type(depth + 1));
      }
      expect('>');
    }
    return result;
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

HiveType HiveType::parse(std::string_view text) { return TypeParser(text).whole(); }

std::string HiveType::text() const {
  std::string out(std::ranges::find(kNames, kind, &TypeName::kind)->name);
  if (kind == Kind::Decimal) return fmt::format("{}({},{})", out, precision, scale);
  if (kind < Kind::Array) return out;
  out += '<';
  for (size_t i = 0; i < children.size(); ++i) {
    if (i > 0) out += ',';
    if (kind == Kind::Struct) out += std::ranges::all_of(names[i], inWord) ? names[i] + ":" : "`" + names[i] + "`:";
    out += children[i].text();
  }
  return out + '>';
}

}  // namespace drover
