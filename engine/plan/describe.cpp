#include "engine/plan/describe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "engine/plan/walk.h"
#include "engine/values/print.h"

namespace drover {
namespace {

constexpr int kDeepestShown = 12;

std::string describe(const Expr& expr, int depth);

std::string list(const std::vector<ExprPtr>& exprs, int depth = 0, std::string_view separator = ", ") {
  std::vector<std::string> texts;
  for (const auto& expr : exprs) texts.push_back(describe(*expr, depth));
  return fmt::to_string(fmt::join(texts, separator));
}

std::string list(const std::vector<SortKey>& keys, int depth = 0) {
  std::vector<std::string> texts;
  for (const auto& key : keys) texts.push_back(describe(*key.value, depth) + (key.descending ? " desc" : ""));
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string list(const std::vector<ScanColumn>& columns) {
  std::vector<std::string> texts;
  for (const auto& column : columns) {
    const auto name = column.name.empty() ? fmt::format("${}", column.field) : column.name;
    const auto key = column.mapKey ? fmt::format("#'{}'", *column.mapKey) : "";
    texts.push_back(column.field == ScanColumn::kWholeRow ? "*" : name + key + ": " + column.type.describe());
  }
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string describe(const Expr& expr, int depth) {
  if (++depth > kDeepestShown) return "..";
  const auto first = [&] { return describe(*expr.arguments[0], depth); };
  const auto call = [&](std::string_view name) { return fmt::format("{}({})", name, list(expr.arguments, depth)); };
  const auto infix = [&](std::string_view sign) { return "(" + list(expr.arguments, depth, sign) + ")"; };
  const auto nested = [&](std::string_view name, const std::string& inside) {
    return fmt::format("{}({}: {})", name, first(), inside);
  };
  return std::visit(
      Overloaded{
          [](const op::ColumnAt& op) { return fmt::format("${}", op.index); },
          [](const op::Literal& op) {
            const Value value = op.value.value();
            if (value.isNull()) return std::string("null");
            return value.kind() == Kind::CharArray ? "'" + toText(value) + "'" : toText(value);
          },
          [](const op::Scalar& op) { return fmt::format("{}.${}", op.relation->alias, op.column); },
          [&](const op::Cast&) { return fmt::format("({}){}", expr.type.describe(), first()); },
          [&](const op::Compute& op) {
            if (op.operation == Arithmetic::Negate) return "-" + first();
            return infix(std::array{" + ", " - ", " * ", " / ", " % "}[static_cast<size_t>(op.operation)]);
          },
          [&](const op::Compare& op) {
            return infix(std::array{" == ", " != ", " < ", " <= ", " > ", " >= "}[static_cast<size_t>(op.comparison)]);
          },
          [&](const op::Call& op) { return call(op.binding->name.substr(op.binding->name.rfind('.') + 1)); },
          [&](const op::Not&) { return "not " + first(); },
          [&](const op::IsNull&) { return first() + " is null"; },
          [&](const op::And&) { return infix(" and "); },
          [&](const op::Or&) { return infix(" or "); },
          [&](const op::Choose&) { return call("choose"); },
          [](const op::Fail& op) { return "fail('" + op.message + "')"; },
          [&](const op::MakeTuple&) { return call("tuple"); },
          [&](const op::FieldAt& op) { return fmt::format("{}.${}", first(), op.index); },
          [&](const op::FieldsFrom& op) { return fmt::format("{}.(${} ..)", first(), op.index); },
          [&](const op::LookUp& op) { return fmt::format("{}#'{}'", first(), op.key); },
          [&](const op::Entries&) { return call("entries"); },
          [&](const op::Each& op) { return nested("foreach", describe(*op.body, depth)); },
          [&](const op::Where& op) { return nested("filter", describe(*op.condition, depth)); },
          [&](const op::Order& op) { return nested("order", list(op.keys, depth)); },
          [&](const op::Unique&) { return call("distinct"); },
          [&](const op::Take&) { return call("limit"); },
          [&](const op::Product&) { return call("cross"); },
          [&](const op::Key&) { return call("key"); },
          [&](const op::HoldsNull&) { return call("holdsNull"); },
      },
      expr.operation);
}

std::string describeGroup(const step::Group& group) {
  std::vector<std::string> keys, measures;
  for (const auto& ofInput : group.keys) keys.push_back(ofInput.empty() ? "all" : "by " + list(ofInput));
  for (const auto& measure : group.measures) {
    constexpr std::array kNames{"bag", "count", "sum", "min", "max", "first"};
    measures.push_back(fmt::format("{}({}{})", kNames[static_cast<size_t>(measure.op)],
                                   measure.distinct ? "distinct " : "", describe(*measure.value, 0)));
  }
  return fmt::format("Group {}{}{}", fmt::join(keys, "; "), measures.empty() ? "" : ": ", fmt::join(measures, ", "));
}

}  // namespace

std::string describe(const Expr& expr) { return describe(expr, 0); }

std::string describeStep(const Node& node) {
  return std::visit(Overloaded{
                        [](const step::Load& load) {
                          const auto& only = load.request.partitions;
                          return fmt::format("Load '{}' using {}{}: {}", load.location, load.call.name,
                                             only ? fmt::format(", {} of its partitions", only->size()) : "",
                                             list(load.request.columns));
                        },
                        [](const step::Filter& filter) { return "Filter " + describe(*filter.condition); },
                        [](const step::Project& project) { return "Project " + list(project.values); },
                        [](const step::Flatten& flatten) { return "Flatten " + describe(*flatten.bag); },
                        [](const step::Group& group) { return describeGroup(group); },
                        [](const step::Join& join) {
                          if (join.leftKeys.empty()) return std::string("Cross");
                          const auto* kind = std::array{"Join", "Left join", "Right join",
                                                        "Full join"}[join.keepsLeft + 2 * join.keepsRight];
                          return fmt::format("{} by {}; by {}", kind, list(join.leftKeys), list(join.rightKeys));
                        },
                        [](const step::Union&) { return std::string("Union"); },
                        [](const step::Distinct&) { return std::string("Distinct"); },
                        [](const step::Sort& sort) { return "Sort by " + list(sort.keys); },
                        [](const step::Limit& limit) { return "Limit " + describe(*limit.count); },
                        [](const step::Rank& rank) {
                          return std::string(rank.dense ? "Dense rank" : "Rank") +
                                 (rank.ties.empty() ? "" : " by " + list(rank.ties));
                        },
                        [](const step::Stream& stream) { return "Stream through " + stream.program->describe(); },
                    },
                    node.step);
}

std::string describePlan(const NodePtr& root) {
  std::string text;
  std::unordered_map<const Node*, size_t> numbers;
  for (const auto& node : inputsFirst({root})) {
    const size_t number = numbers.size() + 1;
    numbers[node.get()] = number;
    std::vector<size_t> inputs;
    for (const auto& input : node->inputs) inputs.push_back(numbers.at(input.get()));
    const bool followsOn = inputs.empty() || inputs == std::vector{number - 1};
    text += fmt::format("{:>3}  {:<12} {}{}\n", number, node->alias, describeStep(*node),
                        followsOn ? "" : fmt::format("  [from {}]", fmt::join(inputs, ", ")));
  }
  return text;
}

}  // namespace drover
