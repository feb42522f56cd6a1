#include "engine/spark/select.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/spark/spelling.h"
#include "system/ascii.h"

namespace drover::spark {

Select Select::all(std::string view, std::vector<std::string> columns) { return {std::move(view), columns, columns}; }

bool Select::isPlain() const {
  return std::ranges::all_of(values, [](const std::string& value) {
    return isLetter(value[0]) && std::ranges::all_of(value, isWordCharacter) && value != "true" && value != "false";
  });
}

std::string Select::list() const {
  std::vector<std::string> items;
  for (size_t i = 0; i < values.size(); ++i)
    items.push_back(values[i] == names[i] ? names[i] : values[i] + " AS " + names[i]);
  return items.empty() ? fmt::format("true AS {}", kStandInColumn) : fmt::to_string(fmt::join(items, ", "));
}

std::string Select::source() const {
  if (conditions.empty()) return "FROM " + from;
  if (conditions.size() == 1) return fmt::format("FROM {}\nWHERE {}", from, conditions[0]);
  return fmt::format("FROM {}\nWHERE ({})", from, fmt::join(conditions, ") AND ("));
}

std::string Select::text() const {
  return fmt::format("SELECT {}\n{}{}{}", list(), source(), order.empty() ? "" : "\nORDER BY ", fmt::join(order, ", "));
}

std::vector<std::string> distinctNames(const std::vector<std::string>& wanted) {
  Names taken;
  std::vector<std::string> names;
  for (const auto& name : wanted) names.push_back(taken.add(name));
  return names;
}

}  // namespace drover::spark
