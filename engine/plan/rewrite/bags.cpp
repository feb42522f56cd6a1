#include "engine/plan/rewrite/bags.h"

#include <algorithm>

namespace drover {
namespace {

using Op = Measure::Op;

ExprPtr longLiteral(int64_t number) { return literal(Value(number), Kind::Long); }

// Like AND, but it does not go on after a null, just as a second FILTER would not.
ExprPtr both(const ExprPtr& first, const ExprPtr& second) {
  if (!first) return second;
  return makeExpr(op::Choose{}, Kind::Boolean, {first, second, literal(Value(false), Kind::Boolean)});
}

ExprPtr strictDouble(const ExprPtr& bytes, const Span& span, const Settings& settings) {
  const auto binding =
      bindFunction(*findFunction("drover.StrictDouble", settings), {{}, {{{}, bytes->type}}, settings});
  return makeExpr(op::Call{binding}, Kind::Double, {bytes}, span);
}

}  // namespace

bool isBagOperation(const Expr& expr) {
  if (const auto* call = expr.as<op::Call>()) {
    return call->binding->aggregate != Aggregate::None && expr.arguments.size() == 1;
  }
  if (expr.as<op::Take>()) return !expr.arguments[1]->usesColumns;
  return expr.as<op::Each>() || expr.as<op::Where>() || expr.as<op::Order>() || expr.as<op::Unique>();
}

std::vector<ExprPtr> MeasurePlanner::planAll(const std::vector<ExprPtr>& needs) {
  std::vector<ExprPtr> planned;
  for (const auto& need : needs) planned.push_back(plan(need));
  // Distinct measures take two rounds of grouping, which bags cannot pass through.
  if (std::ranges::any_of(measures_, &Measure::distinct) &&
      std::ranges::contains(measures_, Op::Collect, &Measure::op)) {
    measures_.clear();
    allowsDistinct_ = false;
    return planAll(needs);
  }
  return planned;
}

ExprPtr MeasurePlanner::plan(const ExprPtr& expr) {
  const size_t keys = group_.keys.front().size();
  if (const auto* column = expr->as<op::ColumnAt>()) {
    return column->index < keys ? expr : add(group_.measures[column->index - keys]);
  }
  if (const auto bag = describe(expr)) return collect(*bag);
  if (const auto bag = expr->as<op::Call>() ? describe(expr->arguments[0]) : std::nullopt) {
    if (auto result = aggregate(*expr, *bag)) return castTo(std::move(result), expr->type);
  }
  auto arguments = expr->arguments;
  arguments[0] = plan(arguments[0]);
  return withArguments(expr, std::move(arguments));
}

std::optional<MeasurePlanner::Bag> MeasurePlanner::describe(const ExprPtr& expr) const {
  if (const auto* column = expr->as<op::ColumnAt>()) {
    const Measure& measure = group_.measures[column->index - group_.keys.front().size()];
    return Bag{measure.input, measure.value};
  }
  auto bag = expr->as<op::Call>() ? std::nullopt : describe(expr->arguments[0]);
  if (!bag) return std::nullopt;
  auto ofRow = substituting({bag->member});

  if (const auto* each = expr->as<op::Each>()) {
    // After a LIMIT the body would see members that it must not fail on.
    if (bag->distinct || each->body->type.kind() != Kind::Tuple || (bag->limit && each->body->canFail)) {
      return std::nullopt;
    }
    bag->member = ofRow(each->body);
  } else if (bag->limit) {
    return std::nullopt;
  } else if (const auto* where = expr->as<op::Where>()) {
    bag->condition = both(bag->condition, ofRow(where->condition));
  } else if (const auto* order = expr->as<op::Order>()) {
    if (bag->distinct) return std::nullopt;
    auto keys = order->keys;
    for (auto& key : keys) key.value = ofRow(key.value);
    bag->order.insert_range(bag->order.begin(), keys);
  } else if (expr->as<op::Take>()) {
    bag->limit = expr->arguments[1];
  } else {
    if (!bag->order.empty()) return std::nullopt;
    bag->distinct = true;
  }
  return bag;
}

// Collects only the fields that the bag keeps, behind those that it is sorted by.
ExprPtr MeasurePlanner::collect(const Bag& bag) {
  const auto* made = bag.member->as<op::MakeTuple>();
  const bool hasFields = made && !std::ranges::contains(made->spread, true);
  std::vector<ExprPtr> fields = hasFields ? bag.member->arguments : std::vector<ExprPtr>();
  const auto placeOf = [&](const ExprPtr& key) {
    return std::ranges::find_if(fields, [&](const ExprPtr& field) { return same(field, key); }) - fields.begin();
  };
  size_t extra = 0;
  for (const auto& key : bag.order) {
    if (std::cmp_less(placeOf(key.value), fields.size())) continue;
    fields.insert(fields.begin(), key.value);
    ++extra;
  }

  ExprPtr tuple = bag.member;
  if (extra > 0) {
    std::vector<ExprPtr> parts(fields.begin(), fields.begin() + extra);
    parts.push_back(bag.member);
    std::vector<bool> spread(parts.size());
    spread.back() = true;
    tuple = makeExpr(op::MakeTuple{spread}, Kind::Tuple, parts);
  }
  ExprPtr result = measure(Op::Collect, bag, tuple, false);
  const ExprPtr member = columnAt(0, tuple->type);
  if (bag.distinct) result = makeExpr(op::Unique{}, result->type, {result});
  if (!bag.order.empty()) {
    auto keys = bag.order;
    for (auto& key : keys) key.value = makeExpr(op::FieldAt(placeOf(key.value)), key.value->type, {member});
    result = makeExpr(op::Order{keys}, result->type, {result});
  }
  if (bag.limit) result = makeExpr(op::Take{}, result->type, {result, bag.limit});
  if (extra == 0) return result;
  const auto kept = makeExpr(op::FieldsFrom{extra}, bag.member->type, {member});
  return makeExpr(op::Each{kept}, Type::bag(kept->type), {result});
}

ExprPtr MeasurePlanner::aggregate(const Expr& call, const Bag& bag) {
  if (bag.limit || (bag.distinct && !allowsDistinct_)) return nullptr;
  const Aggregate function = call.as<op::Call>()->binding->aggregate;
  if (function == Aggregate::CountAll || function == Aggregate::IsEmpty) {
    const bool distinct = bag.distinct && function == Aggregate::CountAll;
    auto count = measure(Op::Count, bag, distinct ? bag.member : literal(Value(true), Kind::Boolean), distinct);
    if (function == Aggregate::CountAll) return count;
    return makeExpr(op::Compare{Comparison::Equal}, Kind::Boolean, {count, longLiteral(0)});
  }

  ExprPtr value = withArguments(fieldAt(bag.member, 0), {bag.member});
  const bool isExtreme = function == Aggregate::Min || function == Aggregate::Max;
  const bool distinct = bag.distinct && !isExtreme;
  if (distinct && bag.member->type.fields().size() != 1) return nullptr;
  if (function == Aggregate::Count) return measure(Op::Count, bag, value, distinct);

  if (value->type.kind() == Kind::Bytes && !distinct) value = strictDouble(value, call.span, settings_);
  const Kind kind = value->type.kind();
  if (isExtreme) {
    if (value->type != call.type || isContainer(kind) || kind == Kind::Any) return nullptr;
    return measure(function == Aggregate::Min ? Op::Min : Op::Max, bag, value, false);
  }
  if (kind < Kind::Int || kind > Kind::Double) return nullptr;
  auto sum = measure(Op::Sum, bag, castTo(value, kind <= Kind::Long ? Kind::Long : Kind::Double), distinct);
  if (function == Aggregate::Sum) return sum;
  return makeExpr(op::Compute{Arithmetic::Divide}, Kind::Double,
                  {castTo(sum, Kind::Double), castTo(measure(Op::Count, bag, value, distinct), Kind::Double)});
}

ExprPtr MeasurePlanner::measure(Op op, const Bag& bag, ExprPtr value, bool distinct) {
  if (bag.condition) value = makeExpr(op::Choose{}, value->type, {bag.condition, value, literal({}, value->type)});
  return add({op, bag.input, std::move(value), distinct});
}

ExprPtr MeasurePlanner::add(Measure measure) {
  const auto known = std::ranges::find_if(measures_, [&](const Measure& other) {
    return other.op == measure.op && other.input == measure.input && other.distinct == measure.distinct &&
           same(other.value, measure.value);
  });
  auto column = columnAt(group_.keys.front().size() + (known - measures_.begin()), measure.type());
  if (known == measures_.end()) measures_.push_back(std::move(measure));
  return column;
}

}  // namespace drover
