// Hive's statements on tables, as far as they need no database.
#pragma once

#include "engine/sql/results.h"
#include "engine/sql/statements.h"

namespace drover::sql {

// Throws, with the reason, if this job may not change tables.
TableEditor& requireEditor(const JobSetup& setup);

// The definition with LIKE and the default format filled in; nothing if IF NOT EXISTS finds the table.
std::optional<TableDefinition> newTable(const CreateTable& create, bool fromQuery, const JobSetup& setup,
                                        Context& context);

// For each column of a query, what INSERT is to store in `table`: values are cast, and columns not named are null.
std::vector<Projection> insertedColumns(const Insert& insert, const Table& table, const std::vector<TableField>& query);

void loadData(const LoadData& load, const JobSetup& setup, Context& context);
void dropTable(const DropTable& drop, const JobSetup& setup);

// Replaces the folder when the sink finishes. One that holds anything but an earlier result is refused.
std::unique_ptr<Sink> writeFolder(const WriteFolder& write, const RowShape& shape, bool ordered, const JobSetup& setup,
                                  Context& context);

// What SHOW, DESCRIBE and EXPLAIN print.
struct Listing {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;

  void send(RowReceiver& receiver) const;
};

Listing listTables(const ShowTables& show, Catalog* catalog);
Listing listDatabases(Catalog* catalog);
Listing listPartitions(const Table& table);
Listing listColumns(const Table& table);

}  // namespace drover::sql
