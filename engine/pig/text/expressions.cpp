// The grammar of expressions and conditions.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "engine/pig/text/grammar.h"
#include "engine/pig/text/scanning.h"

namespace drover::pig {
namespace {

constexpr size_t kLastPosition = 100'000;

template <class... Operands>
std::vector<Expression> listOf(Operands&&... operands) {
  std::vector<Expression> list;
  (list.push_back(std::forward<Operands>(operands)), ...);
  return list;
}

form::Literal literalOf(Value value) { return {Constant(value), value.isNull() ? Kind::Any : value.kind()}; }

bool isLiteral(const Expression& expression) {
  if (expression.as<form::Literal>() || expression.as<form::MapLiteral>()) return true;
  return (expression.as<form::Tuple>() || expression.as<form::Bag>()) &&
         std::ranges::all_of(expression.operands, isLiteral);
}

std::optional<Comparison> comparisonOf(std::string_view key) {
  if (key == "==" || key == "eq") return Comparison::Equal;
  if (key == "!=" || key == "neq") return Comparison::NotEqual;
  if (key == "<" || key == "lt") return Comparison::Less;
  if (key == "<=" || key == "lte") return Comparison::LessOrEqual;
  if (key == ">" || key == "gt") return Comparison::Greater;
  if (key == ">=" || key == "gte") return Comparison::GreaterOrEqual;
  return std::nullopt;
}

template <class T>
std::optional<T> parseInteger(std::string_view digits) {
  T value{};
  const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return problem == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

Expression Grammar::make(Expression::Form form, std::vector<Expression> operands, size_t start) {
  Expression made{std::move(form), std::move(operands), in_.spanFrom(start)};
  for (const auto& operand : made.operands) made.height = std::max(made.height, operand.height + 1);
  if (made.height > kLongestChain) {
    throw Error(Fault::Definition, fmt::format("this expression chains more than {} operators", kLongestChain),
                made.span, "compute its parts in separate statements");
  }
  return made;
}

Expression Grammar::condition() { return junction(true); }

Expression Grammar::value() { return chain(true); }

Expression Grammar::valueOrRange() {
  return in_.at("*") || in_.at("..") || (atField() && in_.at("..", 1)) ? fieldOrRange() : condition();
}

Expression Grammar::junction(bool isOr) {
  const size_t start = in_.position();
  std::vector<Expression> operands;
  do {
    operands.push_back(isOr ? junction(false) : negation());
  } while (in_.accept(isOr ? "or" : "and"));
  if (operands.size() == 1) return std::move(operands.front());
  return make(isOr ? Expression::Form(form::Or{}) : form::And{}, std::move(operands), start);
}

Expression Grammar::negation() {
  const size_t start = in_.position();
  if (!in_.accept("not")) return comparison();
  const Level level(*this);
  return make(form::Not{}, listOf(negation()), start);
}

Expression Grammar::comparison() {
  const size_t start = in_.position();
  auto operands = listOf(value());
  if (in_.at("<") && in_.at(">", 1)) in_.fail("a comparison", "for 'not equal', write !=");
  if (in_.at("not") && (in_.at("in", 1) || in_.at("matches", 1))) {
    in_.fail("a comparison", "NOT goes before the whole condition: NOT x IN (1, 2)");
  }
  if (const auto comparison = comparisonOf(in_.peek().key); comparison || in_.at("matches")) {
    in_.take();
    operands.push_back(value());
    return make(comparison ? Expression::Form(form::Compare{*comparison}) : form::Matches{}, std::move(operands),
                start);
  }
  if (in_.accept("is")) {
    const bool negated = in_.accept("not");
    in_.expect("null");
    auto isNull = make(form::IsNull{}, std::move(operands), start);
    return negated ? make(form::Not{}, listOf(std::move(isNull)), start) : std::move(isNull);
  }
  if (!in_.accept("in")) return std::move(operands.front());
  const Level level(*this);
  in_.expect("(");
  do {
    operands.push_back(value());
  } while (in_.accept(","));
  in_.expect(")");
  return make(form::In{}, std::move(operands), start);
}

Expression Grammar::chain(bool isSum) {
  const size_t start = in_.position();
  auto left = isSum ? chain(false) : unary();
  while (true) {
    const auto& key = in_.peek().key;
    const size_t which = key.size() == 1 ? std::string_view("+-*/%").find(key) : std::string_view::npos;
    if (which == std::string_view::npos || isSum != (which < 2)) return left;
    in_.take();
    auto right = isSum ? chain(false) : unary();
    left = make(form::Compute{static_cast<Arithmetic>(which)}, listOf(std::move(left), std::move(right)), start);
  }
}

Expression Grammar::unary() {
  const Level level(*this);
  const size_t start = in_.position();
  if (in_.accept("-")) return make(form::Compute{Arithmetic::Negate}, listOf(unary()), start);
  if (!atCast()) return postfix();
  in_.take();
  form::Cast cast{type(false)};
  in_.expect(")");
  return make(std::move(cast), listOf(unary()), start);
}

Expression Grammar::postfix() {
  const size_t start = in_.position();
  auto base = primary();
  while (in_.at(".") || in_.at("#")) {
    auto operands = listOf(std::move(base));
    if (in_.take().key == "#") {
      form::LookUp lookUp;
      if (!in_.accept("null")) lookUp.key = in_.takeString("a map's key");
      base = make(std::move(lookUp), std::move(operands), start);
      continue;
    }
    const bool several = in_.accept("(");
    do {
      operands.push_back(several ? fieldOrRange() : field());
    } while (several && in_.accept(","));
    if (several) in_.expect(")");
    base = make(form::Dot{}, std::move(operands), start);
  }
  return base;
}

Expression Grammar::primary() {
  const size_t start = in_.position();
  const auto kind = in_.peek().kind;
  if (kind == Token::Kind::Number) return number();
  if (kind == Token::Kind::String) return make(literalOf(Value::text(in_.takeString("text"))), {}, start);
  if (in_.accept("null")) return make(literalOf({}), {}, start);
  if (in_.at("true") || in_.at("false")) return make(literalOf(Value(in_.take().key == "true")), {}, start);
  if (in_.accept("(")) return parenthesised();
  if (in_.at("[")) return square();
  if (in_.accept("{")) return make(form::Bag{}, listUpTo("}"), start);
  if (in_.at("case")) return caseExpression();
  if (in_.at("flatten")) in_.fail("a value", "FLATTEN stands only around a whole item of a GENERATE");
  if (atCall()) {
    form::Call call{functionName()};
    calls_.push_back({call.function, call.function, in_.spanFrom(start)});
    in_.take();
    return make(std::move(call), listUpTo(")"), start);
  }
  if (!atField()) identifier("a value");
  return field();
}

Expression Grammar::number() {
  const Token token = in_.take();
  const auto text = lowerCase(token.text);
  const auto digits = text.substr(0, text.find_first_of("blf"));
  const auto suffix = text.substr(digits.size());
  const auto literal = [&](Value value) { return make(literalOf(value), {}, token.start); };
  if (suffix == "bi" || suffix == "bd") {
    // The binder converts the text.
    const Kind kind = suffix == "bi" ? Kind::BigInteger : Kind::BigDecimal;
    return make(form::Literal{Constant(Value::text(digits)), kind}, {}, token.start);
  }
  if (suffix == "f") return literal(Value(std::strtof(digits.c_str(), nullptr)));
  if (suffix.empty() && digits.find_first_of(".e") != std::string::npos) {
    return literal(Value(std::strtod(digits.c_str(), nullptr)));
  }
  const auto wide = parseInteger<int64_t>(digits);
  if (wide && suffix == "l") return literal(Value(*wide));
  if (const auto narrow = parseInteger<int32_t>(digits)) return literal(Value(*narrow));
  throw Error(Fault::Definition, fmt::format("{} does not fit {}", digits, suffix.empty() ? "an int" : "a long"),
              in_.spanOf(token), fmt::format("write {}{}", digits, wide ? "L" : "BI"));
}

bool Grammar::atField() { return atName() || in_.at("group") || in_.peek().kind == Token::Kind::Position; }

Expression Grammar::field() {
  if (!atField()) identifier("a field");
  const Token token = in_.take();
  if (token.kind == Token::Kind::Word) return make(form::Named{reference(token)}, {}, token.start);
  const auto index = parseInteger<size_t>(token.text.substr(1));
  if (!index || *index > kLastPosition) {
    throw Error(Fault::Definition, fmt::format("positions end at ${}", kLastPosition), in_.spanOf(token));
  }
  return make(form::Position{*index}, {}, token.start);
}

Expression Grammar::fieldOrRange() {
  const size_t start = in_.position();
  if (in_.accept("*")) return make(form::Range{}, {}, start);
  form::Range range{.hasFirst = !in_.at("..")};
  std::vector<Expression> ends;
  if (range.hasFirst) ends.push_back(field());
  if (!in_.accept("..")) return std::move(ends.front());
  range.hasLast = !range.hasFirst || (atField() && !in_.at("dense"));
  if (range.hasLast) ends.push_back(field());
  return make(range, std::move(ends), start);
}

// After the opening parenthesis.
Expression Grammar::parenthesised() {
  const size_t start = in_.position() - 1;
  if (in_.accept(")")) return make(form::Tuple{}, {}, start);
  auto operands = listOf(valueOrRange());
  if (in_.accept("?")) {
    operands.push_back(condition());
    in_.expect(":");
    operands.push_back(condition());
    if (in_.at("?")) in_.fail("')'", "each `condition ? a : b` needs parentheses of its own");
    in_.expect(")");
    return make(form::Choose{}, std::move(operands), start);
  }
  while (in_.accept(",")) operands.push_back(valueOrRange());
  in_.expect(")");
  auto& first = operands.front();
  if (operands.size() == 1 && !isLiteral(first) && !first.as<form::Range>()) return std::move(first);
  return make(form::Tuple{}, std::move(operands), start);
}

Expression Grammar::square() {
  const size_t start = in_.take().start;
  if (!in_.at("]") && !(in_.peek().kind == Token::Kind::String && in_.at("#", 1))) {
    return make(form::Map{}, listUpTo("]"), start);
  }
  std::vector<Expression> operands;
  while (!in_.accept("]")) {
    if (!operands.empty()) in_.expect(",");
    const size_t keyStart = in_.position();
    operands.push_back(make(literalOf(Value::text(in_.takeString("a map's key"))), {}, keyStart));
    in_.expect("#");
    operands.push_back(value());
  }
  return make(form::MapLiteral{}, std::move(operands), start);
}

Expression Grammar::caseExpression() {
  const size_t start = in_.take().start;
  std::vector<Expression> operands;
  const bool switches = !in_.at("when");
  if (switches) operands.push_back(value());
  do {
    in_.expect("when");
    operands.push_back(condition());
    in_.expect("then");
    operands.push_back(condition());
  } while (in_.at("when"));
  if (in_.accept("else")) operands.push_back(condition());
  in_.expect("end");
  return make(switches ? Expression::Form(form::Switch{}) : form::Choose{}, std::move(operands), start);
}

std::vector<Expression> Grammar::listUpTo(std::string_view close) {
  std::vector<Expression> list;
  while (!in_.accept(close)) {
    if (in_.at("?")) in_.fail(fmt::format("'{}'", close), "`condition ? a : b` needs parentheses of its own");
    if (!list.empty() && !in_.accept(",")) in_.fail(fmt::format("',' or '{}'", close));
    list.push_back(valueOrRange());
  }
  return list;
}

bool Grammar::atCall() {
  size_t ahead = 0;
  while (in_.peek(ahead).kind == Token::Kind::Word && in_.at(".", ahead + 1)) ahead += 2;
  return in_.peek(ahead).kind == Token::Kind::Word && in_.at("(", ahead + 1);
}

std::string Grammar::functionName() {
  std::string name;
  do {
    if (in_.peek().kind != Token::Kind::Word) in_.fail("the name of a function");
    name.append(name.empty() ? "" : ".").append(in_.take().text);
  } while (in_.accept("."));
  return name;
}

}  // namespace drover::pig
