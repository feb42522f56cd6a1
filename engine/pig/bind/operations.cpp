// The type rules of Pig's operators, constructors and calls.
#include <fmt/format.h>

#include <algorithm>

#include "engine/pig/bind/scope.h"
#include "engine/pig/bind/types.h"

namespace drover::pig {
namespace {

bool isLiteral(const ExprPtr& value) { return value->as<op::Literal>() != nullptr; }

bool isEmptyContainer(const Expr& value) {
  const auto* constant = value.as<op::Literal>();
  return constant != nullptr && isContainer(value.type.kind()) && constant->value.value().bytes().empty();
}

ExprPtr containerOf(const std::vector<ExprPtr>& literals, Type type) {
  Arena arena;
  ValueWriter writer(arena);
  for (const auto& member : literals) writer.put(member->as<op::Literal>()->value.value());
  const Value container(type.kind(), writer.finish());
  return literal(container, std::move(type));
}

std::optional<Type> operandType(const ExprPtr& a, const ExprPtr& b) {
  return isNullLiteral(*a) ? b->type : isNullLiteral(*b) ? a->type : commonType(a->type, b->type);
}

std::string mismatchHint(const Type& a, const Type& b) {
  if (a.kind() == Kind::Bag || b.kind() == Kind::Bag) {
    return "a column of a bag is a bag: compute on its rows before the GROUP, or in a nested FOREACH";
  }
  if (a.kind() == Kind::Tuple || b.kind() == Kind::Tuple) return "a literal in parentheses, such as (1), is a tuple";
  return a.kind() == b.kind() ? "" : "cast one of them";
}

ExprPtr compare(Comparison comparison, const ExprPtr& a, const ExprPtr& b, const Span& span) {
  const auto type = operandType(a, b);
  if (!type || type->kind() == Kind::Bag) {
    throw Error(Fault::Definition, fmt::format("cannot compare {} with {}", withArticle(a->type), withArticle(b->type)),
                span, mismatchHint(a->type, b->type));
  }
  if (comparison > Comparison::NotEqual && (isContainer(type->kind()) || type->kind() == Kind::Boolean)) {
    throw Error(Fault::Definition, fmt::format("{} has == and != only", withArticle(*type)), span);
  }
  return makeExpr(op::Compare{comparison}, Kind::Boolean, {convert(a, *type, span), convert(b, *type, span)}, span);
}

// `arms` are condition, value, condition, value.. and perhaps a last value.
Item choose(std::vector<Item> arms, const Span& span) {
  if (arms.size() % 2 == 0) arms.push_back({literal({}, Kind::Any)});
  const auto isValue = [&](size_t i) { return i % 2 == 1 || i + 1 == arms.size(); };
  std::optional<Type> type, ofEmpty;
  for (size_t i = 0; i < arms.size(); ++i) {
    const Type& next = arms[i].value->type;
    if (!isValue(i) || isNullLiteral(*arms[i].value)) continue;
    auto& merged = isEmptyContainer(*arms[i].value) ? ofEmpty : type;
    const auto common = merged ? commonType(*merged, next) : next;
    if (!common) {
      throw Error(Fault::Definition,
                  fmt::format("one branch is {} and another {}", merged->describe(), next.describe()), span,
                  mismatchHint(*merged, next));
    }
    merged = common;
  }
  // An empty bag suits every bag, so it must not cost the other branches their schema.
  if (ofEmpty && (!type || isByteArray(type->kind()))) type = ofEmpty;
  if (ofEmpty && type->kind() != ofEmpty->kind()) {
    throw Error(Fault::Definition,
                fmt::format("one branch is {} and another {}", withArticle(*type), withArticle(*ofEmpty)), span);
  }
  std::vector<ExprPtr> arguments;
  for (size_t i = 0; i < arms.size(); ++i) {
    const auto& value = arms[i].value;
    if (isValue(i) && isEmptyContainer(*value)) {
      arguments.push_back(containerOf({}, *type));
    } else {
      arguments.push_back(isValue(i) ? convert(value, type.value_or(Kind::Any), span) : value);
    }
  }
  return {makeExpr(op::Choose{}, type.value_or(Kind::Any), std::move(arguments), span), arms[1].name};
}

ExprPtr negative(const ExprPtr& number, const Span& span) {
  if (const auto* constant = number->as<op::Literal>(); constant != nullptr) {
    switch (const Value value = constant->value.value(); value.kind()) {
      case Kind::Int: return literal(Value(-value.asInt()), Kind::Int);
      case Kind::Long: return literal(Value(-value.asLong()), Kind::Long);
      case Kind::Float: return literal(Value(-value.asFloat()), Kind::Float);
      case Kind::Double: return literal(Value(-value.asDouble()), Kind::Double);
      default: break;
    }
  }
  if (!isNumber(number->type.kind()) && !isByteArray(number->type.kind())) {
    throw Error(Fault::Definition, fmt::format("cannot negate {}", withArticle(number->type)), span);
  }
  const Type type = isNumber(number->type.kind()) ? number->type : Kind::Double;
  return makeExpr(op::Compute{Arithmetic::Negate}, type, {convert(number, type, span)}, span);
}

}  // namespace

Item Scope::call(const std::string& function, const std::vector<Item>& items, const Span& span) {
  std::vector<ExprPtr> values;
  std::vector<Argument> arguments;
  for (const auto& item : items) {
    values.push_back(item.value);
    arguments.push_back({.name = item.name, .spread = item.spread});
  }
  auto bound = environment_.call(function, std::move(values), std::move(arguments), span);
  const auto& binding = *bound->as<op::Call>()->binding;
  // The rewrites can see into a tuple that is made by the plan's own operation.
  if (binding.name == "org.apache.pig.builtin.TOTUPLE") return {tupleOf(items, span), binding.result.name};
  return {bound, binding.result.name};
}

Item Scope::bindForm(const form::Call& form, const Expression& expression) {
  return call(form.function, expand(expression.operands), expression.span);
}

Item Scope::bindForm(const form::Cast& form, const Expression& expression) {
  auto [value, name, spread] = bind(expression.operands.front());
  if (isByteArray(form.type.kind()) && !isByteArray(value->type.kind())) {
    throw Error(Fault::Definition, fmt::format("cannot cast {} to bytearray", value->type.describe()), expression.span);
  }
  try {
    const Type type = refine(form.type, value->type, false);
    if (isContainer(type.kind()) && value->type == type) {
      return {makeExpr(op::Cast{}, type, {std::move(value)}, expression.span), std::move(name)};
    }
    return {checkedCast(std::move(value), type, expression.span), std::move(name)};
  } catch (Error& error) {
    error.locate(expression.span);
    throw;
  }
}

Item Scope::bindForm(const form::Compute& form, const Expression& expression) {
  const Span& span = expression.span;
  const auto a = value(expression.operands.front());
  if (form.operation == Arithmetic::Negate) return {negative(a, span)};
  const auto b = value(expression.operands.back());
  const bool isModulo = form.operation == Arithmetic::Modulo;
  Kind kind = operandType(a, b).value_or(Kind::Null).kind();
  if (isByteArray(kind)) kind = isModulo ? Kind::Long : Kind::Double;
  if (!isNumber(kind) || (isModulo && kind != Kind::Int && kind != Kind::Long && kind != Kind::BigInteger)) {
    const bool joinsText = kind == Kind::CharArray && form.operation == Arithmetic::Add;
    throw Error(Fault::Definition,
                fmt::format("'{}' does not work on {} and {}", "+-*/%"[static_cast<size_t>(form.operation)],
                            withArticle(a->type), withArticle(b->type)),
                span, joinsText ? "to join text, use CONCAT" : mismatchHint(a->type, b->type));
  }
  return {makeExpr(op::Compute{form.operation}, kind, {convert(a, kind, span), convert(b, kind, span)}, span)};
}

Item Scope::bindForm(const form::Compare& form, const Expression& expression) {
  const auto left = value(expression.operands.front());
  return {compare(form.comparison, left, value(expression.operands.back()), expression.span)};
}

Item Scope::bindForm(const form::Matches&, const Expression& expression) {
  std::vector<ExprPtr> texts;
  for (const auto& operand : expression.operands) {
    auto text = value(operand);
    if (text->type.kind() != Kind::CharArray && !isByteArray(text->type.kind())) {
      throw Error(Fault::Definition, fmt::format("MATCHES needs a chararray, but this is {}", withArticle(text->type)),
                  operand.span);
    }
    texts.push_back(convert(std::move(text), Kind::CharArray, operand.span));
  }
  return {environment_.callBuiltIn("MATCHES", std::move(texts), expression.span)};
}

Item Scope::logic(Operation operation, const Expression& expression) {
  std::vector<ExprPtr> conditions;
  for (const auto& operand : expression.operands) conditions.push_back(condition(operand));
  return {makeExpr(std::move(operation), Kind::Boolean, std::move(conditions), expression.span)};
}

Item Scope::bindForm(const form::And&, const Expression& expression) { return logic(op::And{}, expression); }
Item Scope::bindForm(const form::Or&, const Expression& expression) { return logic(op::Or{}, expression); }
Item Scope::bindForm(const form::Not&, const Expression& expression) { return logic(op::Not{}, expression); }

Item Scope::bindForm(const form::IsNull&, const Expression& expression) {
  return {makeExpr(op::IsNull{}, Kind::Boolean, {value(expression.operands.front())}, expression.span)};
}

Item Scope::bindForm(const form::In&, const Expression& expression) {
  const auto subject = value(expression.operands.front());
  std::vector<ExprPtr> tests;
  for (const auto& option : std::span(expression.operands).subspan(1)) {
    tests.push_back(compare(Comparison::Equal, subject, value(option), option.span));
  }
  return {tests.size() == 1 ? tests.front() : makeExpr(op::Or{}, Kind::Boolean, std::move(tests), expression.span)};
}

Item Scope::bindForm(const form::Choose&, const Expression& expression) {
  const auto& operands = expression.operands;
  std::vector<Item> arms;
  for (size_t i = 0; i < operands.size(); ++i) {
    arms.push_back(i % 2 == 0 && i + 1 < operands.size() ? Item{condition(operands[i])} : bind(operands[i]));
  }
  return choose(std::move(arms), expression.span);
}

Item Scope::bindForm(const form::Switch&, const Expression& expression) {
  const auto& operands = expression.operands;
  const auto subject = value(operands.front());
  std::vector<Item> arms;
  for (size_t i = 1; i < operands.size(); ++i) {
    arms.push_back(bind(operands[i]));
    if (i % 2 == 1 && i + 1 < operands.size()) {
      arms.back() = {compare(Comparison::Equal, subject, arms.back().value, operands[i].span)};
    }
  }
  return choose(std::move(arms), expression.span);
}

Item Scope::bindForm(const form::Tuple&, const Expression& expression) {
  const auto tuple = tupleOf(expand(expression.operands), expression.span);
  const bool isConstant = tuple->as<op::MakeTuple>() && std::ranges::all_of(tuple->arguments, isLiteral);
  return {isConstant ? containerOf(tuple->arguments, tuple->type) : tuple};
}

Item Scope::bindForm(const form::Bag&, const Expression& expression) {
  const auto items = expand(expression.operands);
  std::vector<ExprPtr> tuples;
  for (const auto& item : items) {
    if (!isLiteral(item.value) || item.value->type.kind() != Kind::Tuple) {
      return call("org.apache.pig.builtin.TOBAG", items, expression.span);
    }
    tuples.push_back(item.value);
  }
  if (tuples.empty()) return {containerOf({}, Kind::Bag)};
  const bool areAlike =
      std::ranges::all_of(tuples, [&](const ExprPtr& tuple) { return tuple->type == tuples[0]->type; });
  return {
      containerOf(tuples, Type::bag(areAlike && !tuples[0]->type.fields().empty() ? tuples[0]->type : Kind::Tuple))};
}

Item Scope::bindForm(const form::Map&, const Expression& expression) {
  return call("org.apache.pig.builtin.TOMAP", expand(expression.operands), expression.span);
}

Item Scope::bindForm(const form::MapLiteral&, const Expression& expression) {
  const auto items = expand(expression.operands);
  std::map<std::string, size_t> places;
  std::vector<ExprPtr> entries;
  for (size_t i = 0; i < items.size(); i += 2) {
    if (!isLiteral(items[i + 1].value)) return call("org.apache.pig.builtin.TOMAP", items, expression.span);
    const auto [place, isNew] = places.emplace(items[i].value->as<op::Literal>()->value.tagged(), entries.size());
    if (isNew) entries.insert(entries.end(), {items[i].value, nullptr});
    entries[place->second + 1] = items[i + 1].value;
  }
  return {containerOf(entries, Kind::Map)};
}

}  // namespace drover::pig
