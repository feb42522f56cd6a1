#include "engine/plan/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/plan/walk.h"

namespace drover {
namespace {

bool holdsBigNumbers(const Type& type) {
  if (!isContainer(type.kind())) return type.kind() == Kind::BigInteger || type.kind() == Kind::BigDecimal;
  return holdsBigNumbers(type.member()) || std::ranges::any_of(type.fields(), holdsBigNumbers, &Field::type);
}

bool failsItself(const Expr& expr) {
  if (const auto* compute = expr.as<op::Compute>(); compute && compute->operation == Arithmetic::Modulo) {
    const auto* divisor = expr.arguments[1]->as<op::Literal>();
    return !divisor || isHeldAsBytes(divisor->value.value().kind()) || divisor->value.value().bits() == 0;
  }
  if (expr.as<op::Cast>()) return holdsBigNumbers(expr.type) || expr.arguments[0]->type.kind() == Kind::Any;
  if (const auto* call = expr.as<op::Call>()) {
    const Aggregate aggregate = call->binding->aggregate;
    return aggregate != Aggregate::Count && aggregate != Aggregate::CountAll;
  }
  return expr.as<op::Fail>() || expr.as<op::Scalar>();
}

// What sets an operation apart from others of its kind, besides its nested expressions.
std::string details(const Expr& expr) {
  return std::visit(
      Overloaded{
          [](const op::ColumnAt& op) { return std::to_string(op.index); },
          [](const op::Literal& op) { return op.value.tagged(); },
          [](const op::Scalar& op) { return fmt::format("{} {}", fmt::ptr(op.relation.get()), op.column); },
          [](const op::Compute& op) { return std::to_string(static_cast<int>(op.operation)); },
          [](const op::Compare& op) { return std::to_string(static_cast<int>(op.comparison)); },
          [](const op::Call& op) {
            std::string text = op.binding->name;
            for (const auto& argument : op.binding->constructorArguments) text += '\0' + argument;
            for (const auto& argument : op.binding->arguments) text += argument.spread ? "\1*" : '\1' + argument.name;
            return text;
          },
          [](const op::Fail& op) { return op.message; },
          [](const op::MakeTuple& op) { return std::string(op.spread.begin(), op.spread.end()); },
          [](const op::FieldAt& op) { return std::to_string(op.index); },
          [](const op::FieldsFrom& op) { return std::to_string(op.index); },
          [](const op::LookUp& op) { return op.key; },
          [](const op::Each& op) { return std::string(op.keepsNull, 'n'); },
          [](const op::Order& op) {
            std::string text;
            for (const auto& key : op.keys) text += key.descending ? 'd' : 'a';
            return text;
          },
          [](const auto&) { return std::string(); },
      },
      expr.operation);
}

// `known` keeps the comparison linear where expressions share their parts.
bool same(const ExprPtr& a, const ExprPtr& b, std::set<std::pair<const Expr*, const Expr*>>& known) {
  if (a == b) return true;
  if (a->hash != b->hash || !a->repeatable) return false;
  if (!known.emplace(a.get(), b.get()).second) return true;
  const auto samePart = [&](const ExprPtr& x, const ExprPtr& y) { return same(x, y, known); };
  return a->operation.index() == b->operation.index() && a->type == b->type && details(*a) == details(*b) &&
         std::ranges::equal(a->arguments, b->arguments, samePart) &&
         std::ranges::equal(nestedExpressions(*a), nestedExpressions(*b), samePart);
}

}  // namespace

ExprPtr makeExpr(Operation operation, Type type, std::vector<ExprPtr> arguments, Span span) {
  Expr expr{std::move(operation), std::move(type), std::move(arguments), std::move(span)};
  expr.usesColumns = expr.as<op::ColumnAt>() || std::ranges::any_of(expr.arguments, &Expr::usesColumns);
  expr.usesScalars = expr.as<op::Scalar>();
  expr.canFail = failsItself(expr);
  expr.repeatable = !expr.as<op::Call>() || expr.as<op::Call>()->binding->repeatable;
  expr.hash = std::hash<std::string>()(details(expr)) + expr.operation.index();
  for (const auto& parts : {expr.arguments, nestedExpressions(expr)}) {
    for (const auto& part : parts) {
      expr.usesScalars |= part->usesScalars;
      expr.canFail |= part->canFail;
      expr.repeatable &= part->repeatable;
      expr.hash = std::rotl(expr.hash * 0x9E3779B97F4A7C15, 29) + part->hash;
    }
  }
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr columnAt(size_t index, Type type) { return makeExpr(op::ColumnAt{index}, std::move(type)); }

ExprPtr literal(Value value, Type type) { return makeExpr(op::Literal{Constant(value)}, std::move(type)); }

ExprPtr castTo(ExprPtr value, const Type& type, Span span) {
  if (value->type == type) return value;
  if (!span) span = value->span;
  return makeExpr(op::Cast{}, type, {std::move(value)}, std::move(span));
}

ExprPtr fieldAt(ExprPtr tuple, size_t index) {
  return makeExpr(op::FieldAt{index}, tuple->type.fieldType(index), {tuple}, tuple->span);
}

ExprPtr makeTuple(std::vector<ExprPtr> fields) {
  std::vector<Field> types;
  for (const auto& field : fields) types.push_back({{}, field->type});
  return makeExpr(op::MakeTuple{}, Type::tuple(std::move(types)), std::move(fields));
}

ExprPtr keyOf(ExprPtr value) {
  switch (value->type.kind()) {
    case Kind::Boolean:
    case Kind::Int:
    case Kind::Long:
    case Kind::Bytes: return value;
    case Kind::Float:
    case Kind::Double:
    case Kind::DateTime: return makeExpr(op::Key{}, Kind::Long, {std::move(value)});
    default: return makeExpr(op::Key{}, Kind::Bytes, {std::move(value)});
  }
}

bool same(const ExprPtr& a, const ExprPtr& b) {
  std::set<std::pair<const Expr*, const Expr*>> known;
  return same(a, b, known);
}

}  // namespace drover
