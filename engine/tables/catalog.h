// How the engine sees tables. The scheduler implements this over a project's views.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/table_layout.h"
#include "system/file.h"

namespace drover {

struct TablePartition {
  std::vector<std::string> values;  // one for each partition field, as text
  std::vector<Path> paths;          // absolute files, folders or globs
};

struct Table {
  std::string name;  // "db.table"
  TableLayout layout;
  std::vector<TableField> partitionFields;  // they follow the layout's fields, and are not in the files
  std::vector<TablePartition> partitions;   // those with data; a table without partition fields has at most one
};

class Catalog {
 public:
  virtual ~Catalog() = default;
  virtual std::vector<std::string> tableNames() = 0;
  virtual std::optional<Table> findTable(std::string_view name) = 0;  // in any letter case; `default.` is optional
};

}  // namespace drover
