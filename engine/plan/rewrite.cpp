#include "engine/plan/rewrite.h"

#include <algorithm>

#include "engine/plan/rewrite/passes.h"
#include "engine/plan/walk.h"

namespace drover {
namespace {

bool isPlain(const ExprPtr& expr) { return expr->as<op::ColumnAt>() || expr->as<op::Literal>(); }

bool changesNothing(const Node& node, const step::Project& project) {
  if (project.values.size() != node.inputs[0]->columns.size()) return false;
  for (size_t i = 0; i < project.values.size(); ++i) {
    const auto* column = project.values[i]->as<op::ColumnAt>();
    if (!column || column->index != i) return false;
  }
  return true;
}

// The passes leave many Projects that only pick columns.
NodePtr mergeProjects(NodePtr node, const IsShared& shared) {
  while (const auto* upper = node->as<step::Project>()) {
    NodePtr input = node->inputs[0];
    if (changesNothing(*node, *upper)) return input;
    const auto* lower = input->as<step::Project>();
    if (!lower || shared(input)) break;
    const bool upperIsPlain = std::ranges::all_of(upper->values, isPlain);
    if (!upperIsPlain && !std::ranges::all_of(lower->values, isPlain)) break;
    auto values = upper->values;
    std::ranges::transform(values, values.begin(), substituting(lower->values));
    const Node& named = upperIsPlain ? *input : *node;
    node = makeNode(step::Project{std::move(values)}, input->inputs, named.alias, named.span);
  }
  return node;
}

}  // namespace

std::vector<NodePtr> rewrite(const std::vector<NodePtr>& roots, Context& context) {
  const auto setting = context.settings.properties.find("drover.rewrites");
  const bool optimise = setting == context.settings.properties.end() || setting->second != "false";
  auto plan = roots;
  if (optimise) {
    plan = rebuild(plan, pushFilterDown);
    plan = rebuild(plan, [&](const NodePtr& node, const IsShared&) { return prunePartitions(node, context); });
  }
  plan = computeOnDemand(plan, optimise, context.settings);
  if (optimise) plan = rebuild(plan, groupBeforeRepeating);
  plan = rebuild(plan, [](const NodePtr& node, const IsShared&) { return lowerKeys(node); });
  plan = computeOnDemand(plan, false, context.settings);
  return rebuild(plan, mergeProjects);
}

}  // namespace drover
