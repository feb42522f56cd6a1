// Follows a query's columns back to those of tables, on the syntax tree that DuckDB's parser gives.
#pragma once

#include <string>
#include <vector>

#include "engine/sql/database_session.h"
#include "engine/sql/statements.h"

namespace drover::sql {

// `columns` are the names of the query's result, and `tables` those that it reads. Where the tree does not tell the
// columns apart (PIVOT, COLUMNS(..), a star over a file), each gets the origins of all.
std::vector<ColumnLineage> traceColumns(TokenSpan query, const std::vector<std::string>& columns,
                                        const std::vector<Table>& tables, const Namespace& names,
                                        DatabaseSession& session, Context& context);

}  // namespace drover::sql
