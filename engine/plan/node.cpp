#include "engine/plan/node.h"

namespace drover {
namespace {

std::vector<Type> scanTypes(const std::vector<ScanColumn>& columns) {
  std::vector<Type> types;
  for (const auto& column : columns) types.push_back(column.type);
  return types;
}

std::vector<Type> typesOf(const Node& node) {
  if (const auto* load = node.as<step::Load>()) return scanTypes(load->request.columns);
  if (const auto* stream = node.as<step::Stream>()) return scanTypes(stream->columns);
  std::vector<Type> types;
  if (const auto* project = node.as<step::Project>()) {
    for (const auto& value : project->values) types.push_back(value->type);
  } else if (const auto* group = node.as<step::Group>()) {
    for (const auto& key : group->keys.front()) types.push_back(key->type);
    for (const auto& measure : group->measures) types.push_back(measure.type());
  } else {
    types = node.inputs.front()->columns;
    if (const auto* flatten = node.as<step::Flatten>()) types.push_back(flatten->bag->type.member());
    if (node.as<step::Rank>()) types.insert(types.begin(), Kind::Long);
    if (node.as<step::Join>()) types.append_range(node.inputs[1]->columns);
  }
  return types;
}

bool isOrdered(const Node& node) {
  if (node.as<step::Load>() || node.as<step::Sort>() || node.as<step::Rank>()) return true;
  if (node.as<step::Group>() || node.as<step::Join>() || node.as<step::Union>() || node.as<step::Distinct>()) {
    return false;
  }
  return node.inputs.front()->ordered || (node.as<step::Flatten>() && node.inputs.front()->isGroups);
}

}  // namespace

Type Measure::type() const {
  if (op == Op::Collect) return Type::bag(value->type);
  return op == Op::Count ? Type(Kind::Long) : value->type;
}

NodePtr makeNode(Step step, std::vector<NodePtr> inputs, std::string alias, Span span) {
  Node node{.step = std::move(step), .inputs = std::move(inputs), .alias = std::move(alias), .span = std::move(span)};
  node.columns = typesOf(node);
  node.ordered = isOrdered(node);
  node.isGroups =
      node.as<step::Group>() || ((node.as<step::Project>() || node.as<step::Filter>()) && node.inputs[0]->isGroups);
  return std::make_shared<const Node>(std::move(node));
}

std::vector<ExprPtr> columnsOf(const Node& node) {
  std::vector<ExprPtr> columns;
  for (const auto& type : node.columns) columns.push_back(columnAt(columns.size(), type));
  return columns;
}

}  // namespace drover
