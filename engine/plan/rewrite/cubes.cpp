// CUBE and ROLLUP repeat each row for each way to blank its dimensions. Where only aggregates of the rows are wanted,
// the rows are first grouped by their dimensions, and those few groups are repeated instead.
#include <algorithm>

#include "engine/plan/rewrite/passes.h"

namespace drover {
namespace {

using Op = Measure::Op;

// Values of these kinds that fall into one group cannot be told apart.
bool isExactKey(const ExprPtr& column) {
  const Kind kind = column->type.kind();
  return kind <= Kind::Double || kind == Kind::CharArray || kind == Kind::Bytes;
}

class EarlyGrouping {
 public:
  // `rows` is what `flatten` repeats.
  EarlyGrouping(const Node& statement, NodePtr rows, const Node& flatten)
      : statement_(statement), rows_(std::move(rows)), flatten_(flatten), maskColumn_(rows_->columns.size()) {}

  // Takes a Group over the Flatten's columns.
  NodePtr plan(step::Group group, const ExprPtr& masks) {
    for (const auto& key : group.keys[0]) addDimensions(key);
    for (const auto& measure : group.measures) {
      if (measure.distinct || measure.op == Op::Collect || (usesMask(measure.value) && measure.op == Op::Sum)) {
        return nullptr;
      }
      if (usesMask(measure.value)) addDimensions(measure.value);
    }
    if (!std::ranges::all_of(dimensions_.items(), isExactKey)) return nullptr;

    step::Group early{{dimensions_.items()}};
    for (auto measure : group.measures) {
      if (usesMask(measure.value)) measure = {Op::Count, 0, literal(Value(true), Kind::Boolean)};
      early.measures.push_back(std::move(measure));
    }
    const NodePtr repeated = make(step::Flatten{masks}, make(std::move(early), rows_));
    const auto columns = columnsOf(*repeated);
    Replacer afterwards([&](const ExprPtr& part) -> ExprPtr {
      if (!part->as<op::ColumnAt>()) return nullptr;
      return usesMask(part) ? columns.back() : dimensions_.column(part);
    });
    for (auto& key : group.keys[0]) key = afterwards(key);
    size_t next = dimensions_.items().size();
    for (auto& measure : group.measures) {
      ExprPtr partial = columns[next++];
      if (usesMask(measure.value)) partial = ofRepeatedRows(measure.op, afterwards(measure.value), partial);
      measure = {measure.op == Op::Count ? Op::Sum : measure.op, 0, partial};
    }
    return make(std::move(group), repeated);
  }

 private:
  NodePtr make(Step step, NodePtr input) const {
    return makeNode(std::move(step), {std::move(input)}, statement_.alias, statement_.span);
  }

  bool usesMask(const ExprPtr& expr) const { return columnsUsed(expr).contains(maskColumn_); }

  void addDimensions(const ExprPtr& expr) {
    for (const size_t column : columnsUsed(expr)) {
      if (column != maskColumn_) dimensions_.add(columnAt(column, flatten_.columns[column]));
    }
  }

  // The partial result of `count` rows that all have this value.
  static ExprPtr ofRepeatedRows(Op op, const ExprPtr& value, const ExprPtr& count) {
    if (op != Op::Count) return value;
    const auto isNull = makeExpr(op::IsNull{}, Kind::Boolean, {value});
    return makeExpr(op::Choose{}, Kind::Long, {isNull, literal(Value(int64_t{0}), Kind::Long), count});
  }

  const Node& statement_;
  NodePtr rows_;
  const Node& flatten_;
  size_t maskColumn_;
  ExprList dimensions_;
};

}  // namespace

NodePtr groupBeforeRepeating(const NodePtr& node, const IsShared& shared) {
  if (!node->as<step::Group>() || node->inputs.size() != 1) return node;
  Step group = node->step;
  NodePtr below = node->inputs[0];
  for (int depth = 0; depth < 8 && below->as<step::Project>() && !shared(below); ++depth) {
    const auto& values = below->as<step::Project>()->values;
    if (!std::ranges::all_of(values, &Expr::repeatable)) return node;
    auto inTermsOfInput = substituting(values);
    forEachExpression(group, [&](ExprPtr& expr) { expr = inTermsOfInput(expr); });
    below = below->inputs[0];
  }
  const auto* flatten = below->as<step::Flatten>();
  const auto* project = flatten && !shared(below) ? below->inputs[0]->as<step::Project>() : nullptr;
  if (!project) return node;
  const ExprPtr masks = substitute(flatten->bag, project->values);
  const auto* constant = masks->as<op::Literal>();
  if (!constant || constant->value.value().members().empty()) return node;
  const NodePtr planned = EarlyGrouping(*node, below->inputs[0], *below).plan(std::get<step::Group>(group), masks);
  return planned ? planned : node;
}

}  // namespace drover
