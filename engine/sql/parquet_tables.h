// Lets DuckDB read a Parquet table by itself, which spares converting each value twice and lets it skip row groups.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/sql/database_session.h"

namespace drover::sql {

// Text to put after FROM. Nothing unless every file of these partitions has exactly the table's types: our own reader
// knows how to fit others.
std::optional<std::string> parquetSource(const Table& table, const std::vector<size_t>& partitions,
                                         DatabaseSession& session, Context& context);

}  // namespace drover::sql
