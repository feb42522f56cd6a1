#include "engine/spark/queries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/spark/arrow.h"

namespace drover::spark {
namespace {

using Op = Measure::Op;

constexpr std::array kFunctions{"bag", "count", "sum", "min", "max", "first"};

bool needsKey(const Measure& measure) {
  const Kind kind = measure.value->type.kind();
  return (measure.op == Op::Min || measure.op == Op::Max) && isHeldAsBytes(kind) && kind != Kind::Bytes;
}

bool countsRows(const Measure& measure) {
  const auto* constant = measure.value->as<op::Literal>();
  return measure.op == Op::Count && constant && !constant->value.value().isNull();
}

// In Pig NaN wins both, and -0.0 is less than 0.0. The zeros' reciprocals tell them apart.
std::string floatingExtreme(std::string_view function, std::string_view value, Kind kind) {
  return fmt::format(
      "CASE WHEN isnan(max({1})) THEN max({1}) WHEN {0}({1}) = 0 THEN CAST(1 / {0}(if({1} = 0, pow({1}, -1), NULL)) AS "
      "{2}) "
      "ELSE {0}({1}) END",
      function, value, sparkType(kind));
}

}  // namespace

size_t columnOf(const ExprPtr& expr) { return std::get<op::ColumnAt>(expr->operation).index; }

bool needsOurCode(const Measure& measure) { return measure.op == Op::Collect || needsKey(measure); }

step::Group merging(const Node& group) {
  step::Group merge = *group.as<step::Group>();
  const auto partial = columnsOf(group);
  size_t next = 0;
  for (ExprPtr& key : merge.keys[0]) key = partial[next++];
  for (Measure& measure : merge.measures)
    measure = {measure.op == Op::Count ? Op::Sum : measure.op, 0, partial[next++]};
  return merge;
}

std::vector<ExprPtr> groupInputs(const step::Group& group) {
  std::vector<ExprPtr> inputs = group.keys[0];
  for (const Measure& measure : group.measures) {
    if (!countsRows(measure)) inputs.push_back(measure.value);
    if (needsKey(measure)) inputs.push_back(keyOf(measure.value));
  }
  return inputs;
}

std::string_view functionOf(const Measure& measure) { return kFunctions[static_cast<size_t>(measure.op)]; }

Query groupQuery(const step::Group& group, const Select& inputs, std::vector<std::string> names) {
  const auto keys = std::span(inputs.values).first(group.keys[0].size());
  Select result{.values = {keys.begin(), keys.end()}, .names = std::move(names)};
  size_t next = keys.size();
  for (const Measure& measure : group.measures) {
    const std::string_view function = functionOf(measure);
    const std::string value = countsRows(measure) ? "*" : inputs.values[next++];
    const Kind kind = measure.value->type.kind();
    std::string text = fmt::format("{}({})", function, value);
    if (measure.op == Op::Collect) {
      text = fmt::format("listagg({})", value);
    } else if (measure.op == Op::First) {
      text += " IGNORE NULLS";
    } else if (needsKey(measure)) {
      text = fmt::format("{}_by({}, {})", function, value, inputs.values[next++]);
    } else if ((measure.op == Op::Min || measure.op == Op::Max) && (kind == Kind::Float || kind == Kind::Double)) {
      text = floatingExtreme(function, value, kind);
    }
    result.values.push_back(text);
  }
  const auto grouping = keys.empty() ? "HAVING count(*) > 0" : fmt::format("GROUP BY {}", fmt::join(keys, ", "));
  return {fmt::format("SELECT {}\n{}\n{}", result.list(), inputs.source(), grouping), result.names};
}

Query joinQuery(const step::Join& join, const Select& left, const Select& right, std::optional<size_t> small) {
  const std::string second = left.from == right.from ? "_again" : right.from;
  Select result{.names = left.names};
  result.names.append_range(right.names);
  result.names = distinctNames(result.names);
  for (const auto& value : left.values) result.values.push_back(left.from + "." + value);
  for (const auto& value : right.values) result.values.push_back(second + "." + value);

  std::vector<std::string> matches;
  for (size_t i = 0; i < join.leftKeys.size(); ++i) {
    matches.push_back(result.values[columnOf(join.leftKeys[i])] + " = " +
                      result.values[left.values.size() + columnOf(join.rightKeys[i])]);
  }
  if (matches.empty()) matches.emplace_back("true");
  const auto* kind = std::array{"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"}[join.keepsLeft + 2 * join.keepsRight];
  const auto hint = small ? fmt::format("/*+ BROADCAST({}) */ ", *small == 0 ? left.from : second) : "";
  return {fmt::format("SELECT {}{}\nFROM {} {} {}{} ON {}", hint, result.list(), left.from, kind, right.from,
                      second == right.from ? "" : " " + second, fmt::join(matches, " AND ")),
          result.names};
}

Query unionQuery(const std::vector<Select>& inputs) {
  std::vector<std::string> branches;
  for (const Select& input : inputs) branches.push_back(fmt::format("SELECT {}\n{}", input.list(), input.source()));
  return {fmt::to_string(fmt::join(branches, "\nUNION ALL\n")), inputs[0].names};
}

// In these, names that start with an underscore cannot be a view's or a column's.
Query limitQuery(int64_t count, bool ordered, const Select& input) {
  if (!ordered || !input.order.empty()) return {fmt::format("{}\nLIMIT {}", input.text(), count), input.names};
  return {fmt::format("SELECT {}\nFROM (SELECT *, monotonically_increasing_id() AS _position FROM ({}))\nORDER BY "
                      "_position\nLIMIT {}",
                      Select::all("", input.names).list(), input.text(), count),
          input.names};
}

Query rankQuery(bool dense, const Select& ranked) {
  Select result = ranked;
  result.values[0] += " + _before";
  const auto rows = fmt::format("(SELECT *, spark_partition_id() AS _part FROM {})", ranked.from);
  const auto size = dense ? fmt::format("max({})", ranked.values[0]) : "count(*)";
  return {fmt::format("SELECT /*+ BROADCAST(_parts) */ {2}\nFROM {0}\n"
                      "JOIN (SELECT _part, sum({1}) OVER (ORDER BY _part) - {1} AS _before\n      FROM {0} GROUP BY "
                      "_part) _parts USING (_part)",
                      rows, size, result.list()),
          result.names};
}

}  // namespace drover::spark
