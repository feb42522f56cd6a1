#include "views/layout_reader.h"

#include <fmt/format.h>

#include <set>

#include "diagnostics/located.h"
#include "diagnostics/suggest.h"
#include "system/ascii.h"
#include "views/view_reader.h"

namespace drover {
namespace {

TableField readField(const Yaml& entry) {
  TableField field{entry.key()};
  if (entry.isMap()) {
    entry.allowKeys({"type", "description", "volatile"});
    if (entry["description"]) field.description = entry["description"].text();
    field.isVolatile = entry["volatile"] && entry["volatile"].boolean();
  }
  const Yaml type = entry.isMap() ? entry.required("type") : entry;
  field.type = locatedAt(type.span(), [&] { return HiveType::parse(type.text()); });
  return field;
}

// `\t` and `\001` mean what they do in Hive and Pig, also where YAML's quoting leaves the backslash.
std::string readDelimiter(const Yaml& yaml) {
  const std::string& text = yaml.text();
  if (text.empty()) yaml.fail("a delimiter cannot be empty");
  if (text == "\\t" || equalsIgnoringCase(text, "tab")) return "\t";
  const bool escaped = text[0] == '\\' || text[0] == '\0';  // YAML reads "\001" as a zero byte and "01"
  const bool hex = text.starts_with("\\u") || text.starts_with("\\x");
  const char *digits = text.data() + (hex ? 2 : 1), *end = text.data() + text.size();
  int8_t byte = 0;
  const auto parsed = std::from_chars(digits, end, byte, hex ? 16 : 8);
  return escaped && parsed.ec == std::errc() && parsed.ptr == end ? std::string(1, byte) : text;
}

TableFormat readFormat(const Yaml& yaml) {
  const std::vector<std::string> names{"text", "hive", "csv", "json", "parquet", "orc"};
  TableFormat format;
  if (const Yaml kind = yaml.isMap() ? yaml["format"] : yaml) {
    const auto found = std::ranges::find(names, lowerCase(kind.text()));
    if (found == names.end()) {
      const std::string hint = didYouMean(kind.text(), names);
      kind.fail(fmt::format("unknown format '{}'", kind.text()),
                hint.empty() ? "the formats are text, hive, csv, json, parquet and orc" : hint);
    }
    format.kind = static_cast<TableFormat::Kind>(found - names.begin());
  }
  if (!yaml.isMap()) return format;

  yaml.allowKeys({"format", "delimiter", "header", "nullAs", "collectionDelimiter", "mapKeyDelimiter"});
  for (const Yaml& entry : yaml.entries()) {
    const std::string& key = entry.key();
    if (key == "header") format.header = entry.boolean();
    if (key == "delimiter") format.delimiter = readDelimiter(entry);
    if (key == "collectionDelimiter") format.collectionDelimiter = readDelimiter(entry);
    if (key == "mapKeyDelimiter") format.mapKeyDelimiter = readDelimiter(entry);
    if (key == "nullAs") format.nullAs = entry.text();
  }
  return format;
}

}  // namespace

TableLayout readLayout(const Yaml& fields, const Yaml& storedAs) {
  TableLayout layout;
  std::set<std::string> names;
  for (const Yaml& group : fields.items()) {
    for (const Yaml& entry : group.entries()) {
      if (!names.insert(lowerCase(entry.key())).second) {
        throw Error(Fault::Definition, fmt::format("two fields are named '{}'", entry.key()), entry.keySpan(),
                    "letter case does not tell fields apart");
      }
      layout.fields.push_back(readField(entry));
    }
  }
  if (storedAs) layout.format = readFormat(storedAs);
  return layout;
}

}  // namespace drover
