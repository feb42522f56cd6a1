#include "engine/spark/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "engine/plan/walk.h"
#include "engine/spark/arrow.h"
#include "system/ascii.h"

namespace drover::spark {
namespace {

// Past this many parts, an expression is left to our own evaluator: Spark's parser and code generator have limits.
constexpr int kMostParts = 200;

constexpr std::string_view kReserved =
    " all and anti any array as asc authorization between both by call case cast check cluster collate collation "
    "column "
    "constraint create cross cube current_date current_time current_timestamp current_user default desc distinct "
    "distribute div else end escape except execute exists false fetch filter for foreign from full grant group "
    "grouping "
    "having in inner intersect interval into is join lateral leading left like limit minus natural not null offset on "
    "only or order outer over overlaps pivot primary recursive references right rollup select semi session_user some "
    "sort sql table tablesample then time to trailing true union unique unknown unpivot user using values when where "
    "window with ";

bool isWhole(Kind kind) { return kind == Kind::Int || kind == Kind::Long; }
bool isFloating(Kind kind) { return kind == Kind::Float || kind == Kind::Double; }

std::string quoted(std::string_view text) {
  std::string out = "'";
  for (const char c : text) {
    if (c == '\'' || c == '\\') out += '\\';
    out += c >= 0 && c < ' ' ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return out + "'";
}

std::string inHex(std::string_view bytes) {
  return fmt::format("X'{:02X}'",
                     fmt::join(std::span(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()), ""));
}

template <class Number>
std::string floating(Number number, std::string_view type) {
  if (std::isnan(number)) return fmt::format("CAST('NaN' AS {})", type);
  if (std::isinf(number)) return fmt::format("CAST('{}Infinity' AS {})", number < 0 ? "-" : "", type);
  const bool plain = type == "DOUBLE" && std::isnormal(number) && std::abs(number) < 1e300;
  return plain ? fmt::format("{}D", number) : fmt::format("CAST('{}' AS {})", number, type);
}

std::string spellLiteral(const Constant& constant, Kind kind) {
  const Value value = constant.value();
  if (value.isNull()) return fmt::format("CAST(NULL AS {})", sparkType(kind));
  switch (kind) {
    case Kind::Boolean: return value.asBoolean() ? "true" : "false";
    case Kind::Int: return fmt::to_string(value.asInt());
    case Kind::Long: return fmt::format("{}L", value.asLong());
    case Kind::Float: return floating(value.asFloat(), "FLOAT");
    case Kind::Double: return floating(value.asDouble(), "DOUBLE");
    case Kind::CharArray: return quoted(value.bytes());
    case Kind::Any: return inHex(constant.tagged());
    default: return inHex(value.bytes());
  }
}

Value literalValue(const Expr& expr) {
  return expr.as<op::Literal>() ? expr.as<op::Literal>()->value.value() : Value();
}

bool isNonZeroLiteral(const Expr& expr) {
  const Value value = literalValue(expr);
  if (value.kind() == Kind::Float) return value.asFloat() != 0;
  return value.kind() == Kind::Double ? value.asDouble() != 0 : isWhole(value.kind()) && value.bits() != 0;
}

// Spark takes -0.0 for 0.0, and Pig does not.
bool isNeverNegativeZero(const Expr& expr) {
  return isNonZeroLiteral(expr) || (expr.as<op::Cast>() && isWhole(expr.arguments[0]->type.kind()));
}

// Against such a text, the order of UTF-8 is that of UTF-16.
bool isAsciiLiteral(const Expr& expr) {
  const Value value = literalValue(expr);
  return !value.isNull() && std::ranges::all_of(value.bytes(), [](char c) { return (c & 0x80) == 0; });
}

bool isExact(Comparison comparison, const Expr& left, const Expr& right) {
  const Kind kind = left.type.kind();
  if (isFloating(kind)) return isNonZeroLiteral(left) || isNonZeroLiteral(right);
  if (kind != Kind::CharArray) return isWhole(kind) || kind == Kind::Boolean || kind == Kind::Bytes;
  return comparison == Comparison::Equal || comparison == Comparison::NotEqual || isAsciiLiteral(left) ||
         isAsciiLiteral(right);
}

bool isExact(Arithmetic operation, const Expr& expr) {
  const Kind kind = expr.type.kind();
  if (operation == Arithmetic::Modulo) return isWhole(kind) && isNonZeroLiteral(*expr.arguments[1]);
  if (operation == Arithmetic::Divide && !isWhole(kind))
    return kind == Kind::Double && isNeverNegativeZero(*expr.arguments[1]);
  return isWhole(kind) || isFloating(kind);
}

bool isExactCast(Kind from, Kind to) {
  return (isWhole(from) && (isWhole(to) || to == Kind::CharArray)) ||
         ((isWhole(from) || isFloating(from)) && isFloating(to));
}

class Speller {
 public:
  explicit Speller(const std::vector<std::string>& columns) : columns_(columns) {}

  std::optional<std::string> whole(const Expr& expr) {
    std::string text = spell(expr);
    return failed_ ? std::nullopt : std::optional(std::move(text));
  }

 private:
  std::string spell(const Expr& expr) {
    if (failed_ || ++parts_ > kMostParts) return refuse();
    const auto& arguments = expr.arguments;
    return std::visit(Overloaded{
                          [&](const op::ColumnAt& column) { return columns_[column.index]; },
                          [&](const op::Literal& literal) { return spellLiteral(literal.value, expr.type.kind()); },
                          [&](const op::Cast&) {
                            if (arguments[0]->type == expr.type) return operand(*arguments[0]);
                            if (!isExactCast(arguments[0]->type.kind(), expr.type.kind())) return refuse();
                            return fmt::format("CAST({} AS {})", spell(*arguments[0]), sparkType(expr.type.kind()));
                          },
                          [&](const op::Compute& compute) {
                            return isExact(compute.operation, expr) ? arithmetic(compute.operation, expr) : refuse();
                          },
                          [&](const op::Compare& compare) {
                            constexpr std::array kSigns = {" = ", " <> ", " < ", " <= ", " > ", " >= "};
                            if (!isExact(compare.comparison, *arguments[0], *arguments[1])) return refuse();
                            return joined(expr, kSigns[static_cast<size_t>(compare.comparison)]);
                          },
                          [&](const op::Not&) {
                            const Expr& inner = *arguments[0];
                            return inner.as<op::IsNull>() ? operand(*inner.arguments[0]) + " IS NOT NULL"
                                                          : "NOT " + operand(inner);
                          },
                          [&](const op::IsNull&) { return operand(*arguments[0]) + " IS NULL"; },
                          [&](const op::And&) { return joined(expr, " AND "); },
                          [&](const op::Or&) { return joined(expr, " OR "); },
                          [&](const op::Choose&) { return choice(arguments); },
                          [&](const auto&) { return refuse(); },
                      },
                      expr.operation);
  }

  std::string arithmetic(Arithmetic operation, const Expr& expr) {
    constexpr std::array kSigns = {" + ", " - ", " * ", " / ", " % "};
    if (operation == Arithmetic::Negate) return fmt::format("-({})", spell(*expr.arguments[0]));
    if (operation != Arithmetic::Divide || expr.type.kind() == Kind::Double)
      return joined(expr, kSigns[static_cast<size_t>(operation)]);
    return fmt::format("CAST({} AS {})", joined(expr, " DIV "), sparkType(expr.type.kind()));
  }

  // Unlike a plain CASE, it is null where a condition is.
  std::string choice(std::span<const ExprPtr> parts) {
    if (parts.size() == 1 || failed_) return spell(*parts[0]);
    if (parts.size() == 3 && parts[2]->as<op::Literal>() && literalValue(*parts[2]).isNull()) {
      return fmt::format("CASE WHEN {} THEN {} END", spell(*parts[0]), spell(*parts[1]));
    }
    const auto condition = operand(*parts[0]), value = spell(*parts[1]);
    return fmt::format("CASE {} WHEN true THEN {} WHEN false THEN {} END", condition, value, choice(parts.subspan(2)));
  }

  std::string joined(const Expr& expr, std::string_view sign) {
    std::vector<std::string> operands;
    for (const auto& argument : expr.arguments) operands.push_back(operand(*argument));
    return fmt::to_string(fmt::join(operands, sign));
  }

  std::string operand(const Expr& expr) {
    const bool closed =
        expr.as<op::ColumnAt>() || expr.as<op::Literal>() || expr.as<op::Cast>() || expr.as<op::Choose>();
    return closed ? spell(expr) : "(" + spell(expr) + ")";
  }

  std::string refuse() {
    failed_ = true;
    return {};
  }

  const std::vector<std::string>& columns_;
  int parts_ = 0;
  bool failed_ = false;
};

}  // namespace

std::string Names::add(std::string_view wanted) {
  std::string base(wanted);
  std::ranges::replace_if(base, [](char c) { return !isWordCharacter(c); }, '_');
  if (base.empty() || !isLetter(base[0])) base.insert(0, "c");
  if (kReserved.contains(" " + lowerCase(base) + " ")) base += '_';
  std::string name = base;
  for (int count = 2; !taken_.insert(lowerCase(name)).second; ++count) name = fmt::format("{}_{}", base, count);
  return name;
}

std::optional<std::string> spell(const Expr& expr, const std::vector<std::string>& columns) {
  return Speller(columns).whole(expr);
}

}  // namespace drover::spark
