// How a partition is named: by its key in patterns and records, and by its folder in the warehouse.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "views/view.h"

namespace drover {

// A key is the values joined by `/`, with what a pattern would misread written as %XX: "2024-01-31/de".
std::string keyOf(const Values& values);
Values valuesOf(std::string_view key);
std::string partitionName(std::string_view view, std::string_view key);  // "stage/compressed/2024-01-31"

// The canonical spelling of a value, or nothing if the type has no such value.
std::optional<std::string> canonicalValue(ParameterType type, std::string_view text);

// Inside the view's folder, in Hive's layout: "year=2024/day=2024-01-31". Empty for a view without parameters.
std::string partitionFolder(const View& view, const Values& values, const Calendar& calendar);
std::string escapeFolderName(std::string_view value);
std::string unescapeValue(std::string_view text);

Values levelValues(const View& view, const Values& values, const Calendar& calendar);
std::vector<TableField> levelFields(const View& view);

}  // namespace drover
