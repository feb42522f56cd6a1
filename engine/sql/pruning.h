// Finds the partitions of a table that a statement's WHERE clauses leave.
#pragma once

#include <vector>

#include "engine/sql/database_session.h"
#include "engine/sql/references.h"

namespace drover::sql {

// Indexes into `table.partitions`, ascending: those that any of the references may take a row from.
std::vector<size_t> neededPartitions(const Table& table, const std::vector<const TableReference*>& references,
                                     DatabaseSession& session, Context& context);

}  // namespace drover::sql
