// Reads a table, with its partition fields after its own: HCatLoader, and what SQL scans.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/storage/storage.h"
#include "engine/tables/catalog.h"

namespace drover {

bool isHCatLoader(std::string_view name);  // under either package name, or none

// For `LOAD 'db.table' USING HCatLoader()`: makeTableLoader(requireTable(catalog, location), context).
std::shared_ptr<Loader> makeTableLoader(Table table, Context& context);

// The table's fields and then its partition fields.
std::vector<TableField> allFields(const Table& table);

}  // namespace drover
