#include "engine/sql/parquet_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "engine/duckdb/vectors.h"
#include "engine/sql/results.h"
#include "engine/tables/table_loader.h"
#include "system/paths.h"

namespace drover::sql {
namespace {

std::string listOf(const std::vector<std::string>& texts) {
  return fmt::format("[{}]", fmt::join(texts | std::views::transform(duck::quoteText), ", "));
}

std::string scanOf(const std::vector<std::string>& files) {
  return fmt::format("read_parquet({}, hive_partitioning = false)", listOf(files));
}

bool allHave(const std::vector<TableField>& fields, const std::vector<std::string>& files, DatabaseSession& session,
             Context& context) {
  const auto columns = *session.describe(SqlBuilder({}) << "FROM" << scanOf({files.front()}));
  for (const TableField& field : fields) {
    const auto column = std::ranges::find_if(
        columns, [&](const ResultColumn& each) { return equalsIgnoringCase(each.name, field.name); });
    if (column == columns.end() || !holdsExactly(column->type, field.type)) return false;
  }
  if (files.size() == 1) return true;
  SqlBuilder schemas({});
  schemas
      << "SELECT DISTINCT list([name, duckdb_type, num_children::text] ORDER BY column_id)::text FROM parquet_schema("
      << listOf(files) << ") GROUP BY file_name";
  return collectRows(session, schemas, context).rows.size() == 1;
}

}  // namespace

std::optional<std::string> parquetSource(const Table& table, const std::vector<size_t>& partitions,
                                         DatabaseSession& session, Context& context) {
  if (!table.layout.format || table.layout.format->kind != TableFormat::Kind::Parquet) return std::nullopt;
  if (findField(allFields(table), "file_index")) return std::nullopt;  // it would hide DuckDB's column of that name
  std::vector<std::string> files;
  std::vector<std::vector<std::string>> values(table.partitionFields.size());  // for each field, for each file
  for (const size_t index : partitions) {
    const TablePartition& partition = table.partitions[index];
    if (partition.layout) return std::nullopt;
    for (const Path& file : filesOf(partition)) {
      if (isGlob(file.native())) return std::nullopt;
      files.push_back(file);
      for (size_t i = 0; i < values.size(); ++i) values[i].push_back(partition.values[i]);
    }
  }
  try {
    if (files.empty() || !allHave(table.layout.fields, files, session, context)) return std::nullopt;
  } catch (const Error& error) {
    if (error.fault() == Fault::Cancelled) throw;
    return std::nullopt;  // our reader says what is wrong with a file
  }

  std::vector<std::string> columns;
  for (const TableField& field : table.layout.fields)
    columns.push_back(fmt::format("{0} AS {0}", duck::quoteName(field.name)));
  for (const auto& [field, texts] : std::views::zip(table.partitionFields, values)) {
    columns.push_back(fmt::format("CAST({} AS {}[])[file_index::BIGINT + 1] AS {}", listOf(texts),
                                  duck::sqlType(field.type), duck::quoteName(field.name)));
  }
  for (const std::string& file : files) context.noteInput(file);
  return fmt::format("(SELECT {} FROM {})", fmt::join(columns, ", "), scanOf(files));
}

}  // namespace drover::sql
