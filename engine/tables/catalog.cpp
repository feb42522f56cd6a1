#include "engine/tables/catalog.h"

#include <fmt/format.h>

#include "diagnostics/error.h"
#include "diagnostics/suggest.h"
#include "system/ascii.h"

namespace drover {

std::string canonicalTableName(std::string_view name) {
  return (name.contains('.') ? "" : "default.") + lowerCase(name);
}

Table requireTable(Catalog* catalog, std::string_view name) {
  const std::string message = fmt::format("there is no table '{}'", name);
  if (!catalog) throw Error(Fault::Definition, message, {}, "tables belong to a project: start one with `drover init`");
  if (auto table = catalog->findTable(name)) return std::move(*table);

  std::vector<std::string> known = catalog->tableNames();
  for (std::string& other : known) {
    const size_t dot = other.find('.');
    if (equalsIgnoringCase(other.substr(dot + 1), name)) {
      throw Error(Fault::Definition, message, {}, fmt::format("did you mean '{}'?", other));
    }
    if (!name.contains('.') && other.starts_with("default.")) other.erase(0, dot + 1);
  }
  throw Error(Fault::Definition, message, {}, didYouMean(name, known));
}

}  // namespace drover
