// Reads a table, with its partition fields after its own: HCatLoader, and what SQL scans.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/storage/storage.h"
#include "engine/tables/catalog.h"

namespace drover {

bool isHCatLoader(std::string_view name);  // under either package name, or none
bool isHCatStorer(std::string_view name);

// For `LOAD 'db.table' USING HCatLoader()`: makeTableLoader(requireTable(catalog, location), context).
std::shared_ptr<Loader> makeTableLoader(Table table, Context& context);

std::vector<Path> filesOf(const TablePartition& partition);

void requireData(const Table& table);  // throws its `absence`

// A table that declares no fields gets those that its first file names, if its format has names.
Table withFieldsOfFiles(Table table, Context& context);

// The table's fields and then its partition fields.
std::vector<TableField> allFields(const Table& table);

std::vector<std::string> fieldNames(const std::vector<TableField>& fields);
std::optional<size_t> findField(const std::vector<TableField>& fields, std::string_view name);  // in any letter case

}  // namespace drover
