#include "scheduler/table_declaration.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "system/ascii.h"
#include "system/json.h"
#include "views/view_reader.h"

namespace drover {
namespace {

// JSON's strings are YAML's too.
std::string scalar(const std::string& text) {
  const auto isPlain = [](char c) { return isWordCharacter(c) || c == '/' || c == '.' || c == '-' || c == ' '; };
  const bool plain = !text.empty() && isWordCharacter(text.front()) && text.back() != ' ' &&
                     std::ranges::all_of(text, isPlain) && !equalsIgnoringCase(text, "null");
  return plain ? text : Json(text).text();
}

std::string entry(const TableField& field, const std::string& type) {
  if (field.description.empty()) return fmt::format("  {}: {}\n", scalar(field.name), scalar(type));
  return fmt::format("  {}: {{type: {}, description: {}}}\n", scalar(field.name), scalar(type),
                     scalar(field.description));
}

std::string parameterType(const TableField& field) {
  using enum HiveType::Kind;
  if (field.type.kind >= TinyInt && field.type.kind <= BigInt) return "int";
  if (field.type.kind == String || field.type.kind == Date) return field.type.text();
  throw Error(Fault::Definition,
              fmt::format("a table cannot be partitioned by a {}, as '{}' is", field.type.text(), field.name), {},
              "a partition column is a string, an int or a date");
}

std::string storedAs(const TableFormat& format) {
  std::vector<std::string> settings;
  if (format.header) settings.push_back(fmt::format("header: {}", *format.header));
  for (const auto& [key, value] : {std::pair{"delimiter", format.delimiter},
                                   {"collectionDelimiter", format.collectionDelimiter},
                                   {"mapKeyDelimiter", format.mapKeyDelimiter},
                                   {"nullAs", format.nullAs}}) {
    if (value) settings.push_back(fmt::format("{}: {}", key, Json(*value).text()));
  }
  constexpr std::array kNames{"text", "hive", "csv", "json", "parquet", "orc"};
  const std::string name = kNames.at(std::to_underlying(format.kind));
  return settings.empty() ? name : fmt::format("{{format: {}, {}}}", name, fmt::join(settings, ", "));
}

std::string yamlOf(const TableDefinition& definition, const Project& project) {
  std::string yaml;
  if (!definition.description.empty()) yaml += fmt::format("description: {}\n", scalar(definition.description));
  if (!definition.partitionFields.empty()) yaml += "parameters:\n";
  for (const TableField& field : definition.partitionFields) yaml += entry(field, parameterType(field));
  if (!definition.location.empty()) {
    std::string location = project.shortPath(definition.location);
    for (const TableField& field : definition.partitionFields) location += fmt::format("/{0}=${{{0}}}", field.name);
    yaml += fmt::format("location: {}\n", scalar(location));
  }
  yaml += "fields:\n";
  for (const TableField& field : definition.layout.fields) yaml += entry(field, field.type.text());
  return yaml + fmt::format("storedAs: {}\n", storedAs(definition.layout.format.value_or(TableFormat())));
}

void checkName(const std::string& table) {
  const auto fits = [](char c) { return isWordCharacter(c) || c == '.' || (c & 0x80) != 0; };
  if (std::ranges::all_of(table, fits) && std::ranges::count(table, '.') == 1 && !table.starts_with('_') &&
      !table.starts_with('.') && !table.ends_with('.')) {
    return;
  }
  throw Error(Fault::Definition, fmt::format("'{}' cannot be a table's name", table), {},
              "write `name` or `db.name`, with letters, digits and _");
}

}  // namespace

View declareTable(const TableDefinition& definition, const Project& project) {
  checkName(definition.name);
  View view{.name = definition.name, .table = definition.name};
  std::ranges::replace(view.name, '.', '/');
  view.file = std::make_shared<const YamlFile>(
      YamlFile::parse(fmt::format("views/{}.yaml", view.name), yamlOf(definition, project)));
  try {
    readView(view, project);
  } catch (const Error& error) {
    throw Error(error.fault(), error.what(), {},
                error.diagnostics().front().hint);  // no such file exists to point into
  }
  return view;
}

}  // namespace drover
