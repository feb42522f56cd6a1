// How the engine sees tables. The scheduler implements this over a project's views.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/table_layout.h"
#include "system/file.h"

namespace drover {

struct TablePartition {
  std::vector<std::string> values;    // one for each partition field, as text
  std::vector<Path> paths;            // absolute files, folders or globs
  std::optional<TableLayout> layout;  // if it was written before the table's changed; fields then match by name
};

struct Table {
  std::string name;  // "db.table"
  TableLayout layout;
  std::vector<TableField> partitionFields;  // they follow the layout's fields, and are not in the files
  std::vector<TablePartition> partitions;   // those with data; a table without partition fields has at most one
  std::string absence;                      // why it has no data yet, where reading no rows would mislead
};

class Catalog {
 public:
  virtual ~Catalog() = default;
  virtual std::vector<std::string> tableNames() = 0;
  virtual std::optional<Table> findTable(std::string_view name) = 0;  // in any letter case; `default.` is optional

  // A script names this absolute file, folder or glob, which may be a table's data.
  virtual void willRead(const Path& /*path*/) {}
};

// New files for a table. Unless it is committed, they are removed and the table stays as it was.
class TableWrite {
 public:
  virtual ~TableWrite() = default;

  // An empty folder for one partition's new files. Throws if the values do not suit the partition fields.
  virtual Path stage(const std::vector<std::string>& partitionValues) = 0;
  virtual void commit() = 0;
};

enum class WriteMode { Append, Overwrite };  // of each partition that is staged

struct TableDefinition {
  std::string name;
  std::string description;
  TableLayout layout;
  std::vector<TableField> partitionFields;
  std::string location;   // of data that is delivered from outside; empty for a table that we write
  bool replaces = false;  // a table of this name, if there is one
};

// Changes the tables that no transformation computes. The catalog shows each change at once.
class TableEditor {
 public:
  virtual ~TableEditor() = default;

  // The table appears when the write is committed, with whatever was staged.
  virtual std::unique_ptr<TableWrite> create(const TableDefinition& definition) = 0;
  virtual void checkWritable(const Table& table) = 0;  // throws, with the reason
  virtual std::unique_ptr<TableWrite> write(const Table& table, WriteMode mode) = 0;
  virtual void drop(const Table& table) = 0;  // data that was delivered from outside stays
};

// "db.table" in lower case, with `default.` where the name has no prefix.
std::string canonicalTableName(std::string_view name);

// Throws a Fault::Definition error without a span, with a suggestion, if there is no such table or no catalog.
Table requireTable(Catalog* catalog, std::string_view name);

}  // namespace drover
