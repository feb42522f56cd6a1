#include "scheduler/exports/table_sql.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/duckdb/database.h"
#include "system/ascii.h"

namespace drover {
namespace {

std::string columnOf(const TableSql& sql, const std::string& name) {
  const auto found =
      std::ranges::find_if(sql.columns, [&](const auto& each) { return equalsIgnoringCase(each, name); });
  return found == sql.columns.end() ? "" : duck::quoteName(*found);
}

std::string declaration(const TableSql& sql, const TableField& field) {
  return duck::quoteName(lowerCase(field.name)) + " " + sql.typeName(field.type);
}

}  // namespace

std::string TableSql::create() const {
  std::vector<std::string> declarations;
  for (const TableField& field : fields) declarations.push_back(declaration(*this, field));
  return fmt::format("CREATE TABLE {} ({})", table, fmt::join(declarations, ", "));
}

std::string TableSql::index(std::string_view quotedName) const {
  std::vector<std::string> names;
  for (const auto& name : std::views::keys(shipment.keys)) names.push_back(duck::quoteName(lowerCase(name)));
  return fmt::format("CREATE INDEX {} ON {} ({})", quotedName, table, fmt::join(names, ", "));
}

std::string TableSql::remove() const {
  std::string sql = "DELETE FROM " + table;
  for (size_t i = 0; i < shipment.keys.size(); ++i) {
    sql += fmt::format(" {} {} = ${}", i == 0 ? "WHERE" : "AND", columnOf(*this, shipment.keys[i].first), i + 1);
  }
  return sql;
}

std::string TableSql::columnList() const {
  std::vector<std::string> names;
  for (const TableField& field : fields) {
    if (!names.emplace_back(columnOf(*this, field.name)).empty()) continue;
    throw Error(Fault::Definition, fmt::format("the table {} has no column '{}'", shipment.table, field.name), {},
                fmt::format("run ALTER TABLE {} ADD COLUMN {}", table, declaration(*this, field)));
  }
  return fmt::format("({})", fmt::join(names, ", "));
}

}  // namespace drover
