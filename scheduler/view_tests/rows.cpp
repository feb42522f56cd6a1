#include "scheduler/view_tests/rows.h"

#include <fmt/format.h>

#include "diagnostics/suggest.h"
#include "engine/storage/tables/spellings.h"
#include "engine/tables/table_loader.h"
#include "system/json.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;

Json toJson(const Yaml& yaml) {
  if (yaml.isList()) return Json::Array(std::from_range, yaml.items() | std::views::transform(toJson));
  if (!yaml.isMap()) return yaml ? Json(yaml.text()) : Json();
  Json object = Json::object();
  for (const Yaml& entry : yaml.entries()) object.set(entry.key(), toJson(entry));
  return object;
}

std::optional<Constant> fitText(std::string_view text, const HiveType& type) {
  Arena arena;
  const auto value = fitValue(Value::text(text), {type, Timestamps::AsText}, arena);
  return value.transform([](Value fitted) { return Constant(fitted); });
}

std::optional<Constant> fitJson(const std::string& json, const HiveType& type) {
  Arena arena;
  JsonValueReader reader;
  const JsonMember member{{}, json.starts_with('[') ? JsonMember::Kind::Array : JsonMember::Kind::Object, json};
  return reader.read(member, {type, Timestamps::AsText}, arena).transform([](Value fitted) {
    return Constant(fitted);
  });
}

Constant readValue(const Yaml& yaml, const TableField& field) {
  if (!yaml) return {};
  const std::string text = yaml.isScalar() ? yaml.text() : toJson(yaml).text();
  const auto value = yaml.isScalar()               ? fitText(text, field.type)
                     : field.type.children.empty() ? std::nullopt
                                                   : fitJson(text, field.type);
  if (!value) yaml.fail(misfitMessage(text, field));
  return *value;
}

Constant standIn(const TableField& field, size_t number) {
  const HiveType& type = field.type;
  if (!type.children.empty()) return *fitJson(type.kind == Hive::Array ? "[]" : "{}", type);
  if (type.kind == Hive::Date || type.kind == Hive::Timestamp) return *fitText("2000-01-01", type);
  if (type.kind >= Hive::String) return *fitText(fmt::format("{}-{}", field.name, number), type);
  const auto counted = type.kind == Hive::Boolean ? std::nullopt : fitText(std::to_string(number), type);
  return counted ? *counted : *fitText("0", type);
}

}  // namespace

PartialRow readRow(const Yaml& row, const std::vector<TableField>& fields, const std::vector<std::string>& others) {
  PartialRow values(fields.size());
  if (row.isList()) {
    const auto items = row.items();
    if (items.size() > fields.size()) items[fields.size()].fail(fmt::format("there are only {} fields", fields.size()));
    for (size_t i = 0; i < items.size(); ++i) values[i] = readValue(items[i], fields[i]);
    return values;
  }
  for (const Yaml& entry : row.entries()) {
    if (const auto at = findField(fields, entry.key())) {
      values[*at] = readValue(entry, fields[*at]);
    } else if (!std::ranges::contains(others, entry.key())) {
      std::string hint = didYouMean(entry.key(), fieldNames(fields));
      if (fields.empty() || fields[0].name == "$0") hint = "this data has no `fields`: write its rows like [a, b]";
      throw Error(Fault::Definition, fmt::format("unknown field '{}'", entry.key()), entry.keySpan(), hint);
    }
  }
  return values;
}

Row fillIn(const PartialRow& row, const std::vector<TableField>& fields, size_t number) {
  Row whole;
  for (const auto& [value, field] : std::views::zip(row, fields))
    whole.push_back(value ? *value : standIn(field, number));
  return whole;
}

std::vector<TableField> positionalFields(size_t count) {
  std::vector<TableField> fields(count);
  for (size_t i = 0; i < count; ++i) fields[i].name = fmt::format("${}", i);
  return fields;
}

}  // namespace drover
