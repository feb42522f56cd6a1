// Moves filters, and uses them to skip partitions.
#include <algorithm>
#include <numeric>
#include <ranges>

#include "diagnostics/error.h"
#include "engine/plan/evaluate/evaluator.h"
#include "engine/plan/rewrite/passes.h"
#include "engine/values/cast.h"

namespace drover {
namespace {

constexpr int kFurthestPush = 64;  // steps; it keeps long scripts linear

void addConjuncts(const ExprPtr& condition, std::vector<ExprPtr>& conjuncts) {
  if (!condition->as<op::And>()) return conjuncts.push_back(condition);
  for (const auto& part : condition->arguments) addConjuncts(part, conjuncts);
}

std::vector<ExprPtr> conjunctsOf(const step::Filter& filter) {
  std::vector<ExprPtr> conjuncts;
  addConjuncts(filter.condition, conjuncts);
  return conjuncts;
}

NodePtr filtered(NodePtr input, const std::vector<ExprPtr>& conjuncts, const Node& statement) {
  if (conjuncts.empty()) return input;
  auto condition = conjuncts.size() == 1 ? conjuncts[0] : makeExpr(op::And{}, Kind::Boolean, conjuncts);
  return makeNode(step::Filter{std::move(condition)}, {std::move(input)}, statement.alias, statement.span);
}

bool usesOnly(const ExprPtr& expr, size_t begin, size_t end) {
  const auto used = columnsUsed(expr);
  return !used.empty() && *used.begin() >= begin && *used.rbegin() < end;
}

// The condition as the Project's input sees it, or null if that would compute something twice.
ExprPtr belowProject(const ExprPtr& condition, const step::Project& project) {
  const auto isColumn = [&](size_t column) { return project.values[column]->as<op::ColumnAt>(); };
  return std::ranges::all_of(columnsUsed(condition), isColumn) ? substitute(condition, project.values) : nullptr;
}

// Pushes one condition, which cannot fail, so that it may see rows that it did not see before.
class Push {
 public:
  Push(const Node& statement, const IsShared& shared) : statement_(statement), shared_(shared) {}

  // The node with the condition applied inside it, or null where nothing is gained.
  NodePtr into(const NodePtr& node, const ExprPtr& condition, int depth = 0) const {
    if (depth == kFurthestPush || shared_(node) || node->inputs.empty()) return nullptr;
    const NodePtr& input = node->inputs[0];
    NodePtr below;
    if (const auto* project = node->as<step::Project>()) {
      if (const auto moved = belowProject(condition, *project)) below = into(input, moved, depth + 1);
    } else if (node->as<step::Filter>()) {
      below = into(input, condition, depth + 1);
    } else if (node->as<step::Sort>() || (node->as<step::Flatten>() && usesOnly(condition, 0, input->columns.size()))) {
      below = onto(input, condition, depth);
    } else if (node->as<step::Join>()) {
      return intoJoin(*node, condition, depth);
    }
    return below ? withInputs(*node, {below}) : nullptr;
  }

 private:
  NodePtr onto(const NodePtr& node, const ExprPtr& condition, int depth) const {
    const auto inside = into(node, condition, depth + 1);
    return inside ? inside : filtered(node, {condition}, statement_);
  }

  NodePtr intoJoin(const Node& node, const ExprPtr& condition, int depth) const {
    auto join = *node.as<step::Join>();
    const NodePtr &left = node.inputs[0], &right = node.inputs[1];
    const size_t split = left->columns.size(), end = node.columns.size();
    const auto onRight = [&](const ExprPtr& expr) {
      auto columns = columnsOf(*left);
      columns.append_range(columnsOf(*right));
      return substitute(expr, columns);
    };
    if (!join.keepsRight && usesOnly(condition, 0, split))
      return withInputs(node, {onto(left, condition, depth), right});
    if (!join.keepsLeft && usesOnly(condition, split, end)) {
      return withInputs(node, {left, onto(right, onRight(condition), depth)});
    }

    const auto* compare = condition->as<op::Compare>();
    if (join.keepsLeft || join.keepsRight || !compare || compare->comparison != Comparison::Equal) return nullptr;
    ExprPtr a = condition->arguments[0], b = condition->arguments[1];
    if (!usesOnly(a, 0, split)) std::swap(a, b);
    if (isContainer(a->type.kind()) || a->type.kind() == Kind::Any) return nullptr;
    if (!usesOnly(a, 0, split) || !usesOnly(b, split, end)) return nullptr;
    join.leftKeys.push_back(a);
    join.rightKeys.push_back(onRight(b));
    return makeNode(std::move(join), node.inputs, node.alias, node.span);
  }

  const Node& statement_;
  const IsShared& shared_;
};

// Which of a Load's partitions can pass the conditions; nothing if they do not tell.
std::optional<std::vector<size_t>> partitionsPassing(const step::Load& load, const std::vector<ExprPtr>& conditions,
                                                     Context& context) {
  const Partitioning partitioning = load.loader->partitioning();
  const size_t count = partitioning.values.size();
  if (partitioning.fields.empty() || count == 0) return std::nullopt;
  Arena arena;
  Batch batch{std::vector<Column>(load.request.columns.size()), count};
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    const ScanColumn& column = load.request.columns[i];
    const size_t field = std::ranges::find(partitioning.fields, column.field) - partitioning.fields.begin();
    if (field == partitioning.fields.size()) continue;
    batch.columns[i] = Column::make(column.type.kind(), count, arena);
    for (size_t row = 0; row < count; ++row) {
      const Value value = castValue(partitioning.values[row][field].value(), column.type, context.settings.zone, arena);
      batch.columns[i].setValue(row, value, arena);
    }
  }

  std::vector<size_t> passing(count);
  std::iota(passing.begin(), passing.end(), 0);
  if (load.request.partitions) passing = *load.request.partitions;
  const size_t before = passing.size();
  for (const auto& condition : conditions) {
    const auto isKnown = [&](size_t column) { return batch.columns[column].data != nullptr; };
    if (!condition->repeatable || condition->usesScalars || !std::ranges::all_of(columnsUsed(condition), isKnown)) {
      continue;
    }
    try {
      const Column holds = Evaluator({condition}, {context}).evaluate(batch, arena).columns[0];
      std::erase_if(passing, [&](size_t row) { return holds.nulls[row] || !holds.as<bool>()[row]; });
    } catch (const Error&) {
      continue;  // the Filter will say so, if a row really gets that far
    }
  }
  return passing.size() < before ? std::optional(passing) : std::nullopt;
}

}  // namespace

NodePtr pushFilterDown(const NodePtr& node, const IsShared& shared) {
  const auto* filter = node->as<step::Filter>();
  if (!filter) return node;
  NodePtr input = node->inputs[0];
  std::vector<ExprPtr> staying;
  for (const auto& condition : conjunctsOf(*filter)) {
    const auto moved =
        condition->canFail || !condition->repeatable ? nullptr : Push(*node, shared).into(input, condition);
    if (moved) {
      input = moved;
    } else {
      staying.push_back(condition);
    }
  }
  return filtered(input, staying, *node);
}

// A Load that other statements read too is copied: reading a few partitions twice beats reading all of them once.
NodePtr prunePartitions(const NodePtr& node, Context& context) {
  const auto* filter = node->as<step::Filter>();
  if (!filter) return node;
  auto conditions = conjunctsOf(*filter);
  std::vector<NodePtr> path{node};
  NodePtr below = node->inputs[0];
  for (; !below->as<step::Load>(); below = below->inputs[0]) {
    const auto* project = below->as<step::Project>();
    const auto* earlier = below->as<step::Filter>();
    const bool copyable =
        project ? std::ranges::all_of(project->values, &Expr::repeatable) : earlier && earlier->condition->repeatable;
    if (!copyable || path.size() == kFurthestPush) return node;
    if (project) std::ranges::transform(conditions, conditions.begin(), substituting(project->values));
    path.push_back(below);
  }
  auto load = *below->as<step::Load>();
  load.request.partitions = partitionsPassing(load, conditions, context);
  if (!load.request.partitions) return node;
  NodePtr pruned = makeNode(std::move(load), {}, below->alias, below->span);
  for (const auto& step : path | std::views::reverse) pruned = withInputs(*step, {pruned});
  return pruned;
}

}  // namespace drover
