#include "views/partition.h"

#include <fmt/format.h>

#include <charconv>

namespace drover {
namespace {

constexpr size_t kLongestFolderValue = 200;  // leaves room for the parameter's name in a file name of 255 bytes

std::optional<char> escapeAt(std::string_view text, size_t at) {
  if (text[at] != '%' || at + 2 >= text.size()) return std::nullopt;
  uint8_t byte = 0;
  const char* digits = text.data() + at + 1;
  if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
  return static_cast<char>(byte);
}

bool isControl(char c) { return static_cast<uint8_t>(c) < ' ' || c == 0x7F; }

void appendEscaped(std::string& out, char c) { out += fmt::format("%{:02X}", static_cast<uint8_t>(c)); }

}  // namespace

std::string keyOf(const Values& values) {
  std::string key;
  for (const auto& value : values) {
    if (&value != values.data()) key += '/';
    for (size_t i = 0; i < value.size(); ++i) {
      const char c = value[i];
      c == '/' || c == ',' || c == '*' || isControl(c) || escapeAt(value, i) ? appendEscaped(key, c) : key.push_back(c);
    }
  }
  return key;
}

Values valuesOf(std::string_view key) {
  Values values;
  while (!key.empty()) {
    const size_t end = std::min(key.find('/'), key.size());
    values.push_back(unescapeValue(key.substr(0, end)));
    key.remove_prefix(std::min(end + 1, key.size()));
  }
  return values;
}

std::string partitionName(std::string_view view, std::string_view key) {
  return key.empty() ? std::string(view) : fmt::format("{}/{}", view, key);
}

std::optional<std::string> canonicalValue(ParameterType type, std::string_view text) {
  if (type != ParameterType::String) {
    const auto value = parseOrdinal(type, text);
    return value ? std::optional(ordinalText(type, *value)) : std::nullopt;
  }
  if (text.empty() || text.contains('\0') || escapeFolderName(text).size() > kLongestFolderValue) return std::nullopt;
  return std::string(text);
}

std::string escapeFolderName(std::string_view value) {
  // Hive's set, and what would split a list of paths or be expanded in a script.
  constexpr std::string_view kEscaped = "\"#%'*/:=?\\{[]^},$";
  std::string out;
  for (const char c : value) isControl(c) || kEscaped.contains(c) ? appendEscaped(out, c) : out.push_back(c);
  return out;
}

std::string unescapeValue(std::string_view text) {
  if (!text.contains('%')) return std::string(text);
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = escapeAt(text, i);
    out += byte.value_or(text[i]);
    if (byte) i += 2;
  }
  return out;
}

std::string partitionFolder(const View& view, const Values& values, const Calendar& calendar) {
  std::string folder;
  for (const auto& level : view.levels) {
    if (!folder.empty()) folder += '/';
    folder.append(level.field.name).append("=").append(escapeFolderName(level.value.render(values, calendar)));
  }
  return folder;
}

Values levelValues(const View& view, const Values& values, const Calendar& calendar) {
  Values all;
  for (const auto& level : view.levels) all.push_back(level.value.render(values, calendar));
  return all;
}

std::vector<TableField> levelFields(const View& view) {
  std::vector<TableField> fields;
  for (const auto& level : view.levels) fields.push_back(level.field);
  return fields;
}

}  // namespace drover
