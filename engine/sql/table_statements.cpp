#include "engine/sql/table_statements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <ranges>

#include "diagnostics/suggest.h"
#include "engine/storage/locations.h"
#include "engine/storage/table_formats.h"
#include "engine/tables/data_files.h"
#include "engine/tables/table_sink.h"

namespace drover::sql {
namespace {

namespace fs = std::filesystem;

bool isNumeric(const HiveType& type) { return isNumber(pigType(type).kind()); }

bool holdsOnlyResults(const Path& folder) {
  return fs::is_directory(folder) && std::ranges::all_of(fs::directory_iterator(folder), [](const auto& entry) {
           const std::string name = entry.path().filename();
           return entry.is_regular_file() && (name.starts_with("part-") || name == "_SUCCESS");
         });
}

void requireNoTableAt(const Path& folder, Catalog* catalog) {
  if (!catalog || !fs::exists(folder)) return;
  for (const std::string& name : catalog->tableNames()) {
    for (const TablePartition& partition : requireTable(catalog, name).partitions) {
      const auto isHere = [&](const Path& path) { return path / "" == folder / "" || path.parent_path() == folder; };
      if (std::ranges::any_of(partition.paths, isHere)) {
        throw Error(Fault::Definition, fmt::format("this folder holds the data of table {}", name));
      }
    }
  }
}

// Hive's patterns: `*` or `%` for any text, and `|` between choices.
bool matchesPattern(std::string pattern, const std::string& name) {
  std::ranges::replace(pattern, '%', '*');
  return std::ranges::any_of(std::views::split(pattern, '|'), [&](const auto& choice) {
    return ::fnmatch(std::string(choice.begin(), choice.end()).c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
}

std::vector<std::string> tableNames(Catalog* catalog) {
  return catalog ? catalog->tableNames() : std::vector<std::string>();
}

}  // namespace

TableEditor& requireEditor(const JobSetup& setup) {
  if (setup.editor) return *setup.editor;
  if (!setup.catalog) throw Error(Fault::Definition, "tables belong to a project", {}, "start one with `drover init`");
  throw Error(Fault::Definition, "tables cannot be changed from here", {},
              setup.outputs.empty() ? "use `drover sql`" : "a view's script is a query, after any CREATE TEMP TABLE");
}

std::optional<TableDefinition> newTable(const CreateTable& create, bool fromQuery, const JobSetup& setup,
                                        Context& context) {
  requireEditor(setup);
  TableDefinition definition = create.definition;
  if (!definition.replaces && setup.catalog->findTable(definition.name)) {
    if (create.ifNotExists) return std::nullopt;
    throw Error(Fault::Definition, fmt::format("table {} exists already", definition.name), {},
                "write CREATE OR REPLACE TABLE, or IF NOT EXISTS");
  }
  if (create.like) {
    const Table model = withFieldsOfFiles(requireTable(setup.catalog, create.like->name), context);
    definition.layout.fields = model.layout.fields;
    definition.partitionFields = model.partitionFields;
    if (!definition.layout.format) definition.layout.format = model.layout.format;
  }
  if (fromQuery && !definition.location.empty()) {
    throw Error(Fault::Definition, "a table with a LOCATION only reads what is there", {},
                "leave LOCATION out, or use INSERT OVERWRITE DIRECTORY");
  }
  if (!definition.location.empty()) definition.location = resolveLocation(definition.location, context.settings);
  for (const TableField& field : definition.partitionFields) {
    if (findField(definition.layout.fields, field.name)) {
      throw Error(Fault::Definition, fmt::format("'{}' is both a column and a partition column", field.name));
    }
  }
  if (!definition.layout.format) {
    definition.layout.format = TableFormat{fromQuery ? TableFormat::Kind::Parquet : TableFormat::Kind::Hive};
  }
  return definition;
}

std::vector<Projection> insertedColumns(const Insert& insert, const Table& table,
                                        const std::vector<TableField>& query) {
  std::vector<TableField> targets = table.layout.fields;
  const StaticValues statics = staticValues(table, insert.partition);
  for (size_t i = 0; i < statics.size(); ++i) {
    if (!statics[i]) targets.push_back(table.partitionFields[i]);
  }

  std::vector<std::string> filled = insert.columns.empty() ? fieldNames(targets) : std::vector<std::string>();
  std::vector<Projection> columns;
  for (const TableField& field : targets) {
    columns.push_back({insert.columns.empty() ? std::optional(columns.size()) : std::nullopt, field});
  }
  for (const auto& [name, span] : insert.columns) {
    const auto target = findField(targets, name);
    if (!target) {
      throw Error(Fault::Definition, fmt::format("table {} has no column '{}'", table.name, name), span,
                  didYouMean(name, fieldNames(targets)));
    }
    if (columns[*target].column) throw Error(Fault::Definition, fmt::format("'{}' is named twice", name), span);
    columns[*target].column = filled.size();
    filled.push_back(name);
  }
  if (query.size() != filled.size()) {
    throw Error(Fault::Definition, fmt::format("the query has {} columns, but table {} takes {} ({})", query.size(),
                                               table.name, filled.size(), fmt::join(filled, ", ")));
  }
  // DuckDB's casts would round. Numbers are left to the table's writer, which refuses one that does not fit.
  for (auto& [column, field] : columns) {
    if (!column || !isNumeric(field.type)) continue;
    const HiveType& given = query[*column].type;
    if (isNumeric(given) || given.kind == HiveType::Kind::String) field.type = given;
  }
  return columns;
}

void loadData(const LoadData& load, const JobSetup& setup, Context& context) {
  TableEditor& editor = requireEditor(setup);
  const Table table = requireTable(setup.catalog, load.table.name);
  editor.checkWritable(table);
  std::vector<std::string> values;
  for (const auto& value : staticValues(table, load.partition)) {
    if (!value) {
      const std::string& name = table.partitionFields[values.size()].name;
      throw Error(Fault::Definition, fmt::format("table {} is partitioned by '{}'", table.name, name), load.table.span,
                  fmt::format("add PARTITION ({} = '..')", name));
    }
    values.push_back(*value);
  }

  const std::vector<Path> files = listInputFiles(load.files.name, context.settings);
  const uint64_t rows = checkFiles(files, table.layout, context);
  const auto write = editor.write(table, load.mode);
  const Path folder = write->stage(values);
  for (size_t i = 0; i < files.size(); ++i) copyDataFile(files[i], folder, i);
  write->commit();
  context.log(fmt::format("loaded {} rows into {}", rows, table.name));
}

void dropTable(const DropTable& drop, const JobSetup& setup) {
  TableEditor& editor = requireEditor(setup);
  if (drop.ifExists && !setup.catalog->findTable(drop.table.name)) return;
  editor.drop(requireTable(setup.catalog, drop.table.name));
}

std::unique_ptr<Sink> writeFolder(const WriteFolder& write, const RowShape& shape, bool ordered, const JobSetup& setup,
                                  Context& context) {
  const Path folder = resolveLocation(write.folder.name, context.settings);
  if (fs::exists(folder) && !holdsOnlyResults(folder)) {
    throw Error(Fault::Definition, fmt::format("{} holds something other than an earlier result", write.folder.name),
                write.folder.span, "name a new folder");
  }
  requireNoTableAt(folder, setup.catalog);
  fs::create_directories(folder.parent_path());
  const auto scratch = std::make_shared<TemporaryFolder>(folder.parent_path(), ".drover-");
  const Path fresh = scratch->path() / "new";
  fs::create_directory(fresh);
  return whenFinished(writeTable({fresh, folder, shape.row, ordered}, {shape.fields, write.format}, context), [=] {
    if (fs::exists(folder)) fs::rename(folder, scratch->path() / "old");
    fs::rename(fresh, folder);
  });
}

void Listing::send(RowReceiver& receiver) const {
  std::vector<TableField> fields;
  for (const std::string& name : columns) fields.push_back({name});
  receiver.begin(fields);
  for (const auto& row : rows) {
    if (!receiver.row(std::vector<Cell>(row.begin(), row.end()))) break;
  }
  receiver.end();
}

Listing listTables(const ShowTables& show, Catalog* catalog) {
  Listing listing{{"table"}};
  for (const std::string& name : tableNames(catalog)) {
    const size_t dot = name.find('.');
    const std::string table = name.substr(dot + 1);
    const std::string database = dot == std::string::npos ? "default" : lowerCase(name.substr(0, dot));
    if (!show.database.empty() && database != show.database) continue;
    if (!matchesPattern(show.pattern, table) && !matchesPattern(show.pattern, name)) continue;
    listing.rows.push_back({show.database.empty() && database != "default" ? name : table});
  }
  std::ranges::sort(listing.rows);
  return listing;
}

Listing listDatabases(Catalog* catalog) {
  std::set<std::vector<std::string>> rows{{"default"}};
  for (const std::string& name : tableNames(catalog)) {
    if (name.contains('.')) rows.insert({name.substr(0, name.find('.'))});
  }
  return {{"database"}, {rows.begin(), rows.end()}};
}

Listing listPartitions(const Table& table) {
  if (table.partitionFields.empty())
    throw Error(Fault::Definition, fmt::format("table {} is not partitioned", table.name));
  Listing listing{{"partition"}};
  for (const TablePartition& partition : table.partitions) {
    std::vector<std::string> levels;
    for (size_t i = 0; i < partition.values.size(); ++i)
      levels.push_back(table.partitionFields[i].name + "=" + partition.values[i]);
    listing.rows.push_back({fmt::format("{}", fmt::join(levels, "/"))});
  }
  return listing;
}

Listing listColumns(const Table& table) {
  Listing listing{{"col_name", "data_type", "comment"}};
  for (const TableField& field : allFields(table)) {
    const bool partitions = listing.rows.size() >= table.layout.fields.size() && field.description.empty();
    listing.rows.push_back({field.name, field.type.text(), partitions ? "partition column" : field.description});
  }
  return listing;
}

}  // namespace drover::sql
