// The clauses of Hive's statements that describe a table: columns, partitions and storage.
#pragma once

#include <optional>
#include <vector>

#include "engine/sql/tokens.h"
#include "engine/tables/destinations.h"

namespace drover::sql {

// "name TYPE [COMMENT '..'], ..". Names become lower case, as in Hive.
std::vector<TableField> readColumns(TokenSpan list);

// An optional "PARTITION (day = '2024-01-31', country)".
PartitionSpec readPartitionSpec(TokenReader& reader);

// All that may follow the columns in CREATE TABLE, in any order. `definition.layout.format` is set only by a clause.
void readTableClauses(TokenReader& reader, TableDefinition& definition);

}  // namespace drover::sql
