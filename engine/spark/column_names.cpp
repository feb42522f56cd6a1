#include "engine/spark/column_names.h"

#include <fmt/format.h>

#include "engine/plan/walk.h"
#include "engine/spark/queries.h"
#include "system/ascii.h"

namespace drover::spark {
namespace {

constexpr size_t kLongestName = 40;
constexpr std::string_view kConstant = "constant";

// Most computed columns are named after the first column that they use.
std::string nameOf(const ExprPtr& expr, const std::vector<std::string>& names) {
  const auto used = columnsUsed(expr);
  if (used.empty()) return std::string(kConstant);
  const std::string& first = names[*used.begin()];
  if (expr->as<op::ColumnAt>()) return first;
  if (expr->as<op::MakeTuple>()) return "tuple";
  if (expr->as<op::Key>()) return first + "_key";
  if (const auto* call = expr->as<op::Call>()) {
    return lowerCase(call->binding->name.substr(call->binding->name.rfind('.') + 1)) + "_" + first;
  }
  if (const auto* field = expr->as<op::FieldAt>()) {
    const auto& fields = expr->arguments[0]->type.fields();
    if (field->index < fields.size() && !fields[field->index].name.empty()) return fields[field->index].name;
  }
  return expr->type.kind() == Kind::Boolean ? "test_" + first : first;
}

std::string nameOf(const Measure& measure, const std::vector<std::string>& names) {
  std::string function(functionOf(measure));
  const std::string value = nameOf(measure.value, names);
  if (value.starts_with(kConstant)) return function;
  return value.starts_with(function + "_") ? value : function + "_" + value;
}

std::vector<std::string> scanNames(const std::vector<ScanColumn>& columns) {
  std::vector<std::string> names;
  for (const ScanColumn& column : columns) {
    std::string own = column.field == ScanColumn::kWholeRow ? "row" : column.name;
    if (own.empty() || own.starts_with('$')) own = fmt::format("c{}", column.field);
    names.push_back(column.mapKey ? own + "_" + *column.mapKey : own);
  }
  return names;
}

}  // namespace

std::vector<std::string> namesAfter(const Node& node, std::vector<std::string> names) {
  if (const auto* load = node.as<step::Load>()) names = scanNames(load->request.columns);
  if (const auto* stream = node.as<step::Stream>()) names = scanNames(stream->columns);
  if (const auto* flatten = node.as<step::Flatten>()) names.push_back(nameOf(flatten->bag, names) + "_member");
  if (node.as<step::Rank>()) names.insert(names.begin(), "rank");
  if (const auto* project = node.as<step::Project>()) {
    const auto before = std::exchange(names, {});
    for (const auto& value : project->values) names.push_back(nameOf(value, before));
  }
  if (const auto* group = node.as<step::Group>()) {
    const auto before = std::exchange(names, {});
    for (const auto& key : group->keys[0]) names.push_back(nameOf(key, before));
    for (const auto& measure : group->measures) names.push_back(nameOf(measure, before));
  }
  for (std::string& name : names) name.erase(0, name.size() - std::min(name.size(), kLongestName));
  return distinctNames(names);
}

}  // namespace drover::spark
