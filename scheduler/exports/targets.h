// Where exported rows go. Each target replaces what it had of the partition at `end`, and otherwise changes nothing.
#pragma once

#include <memory>

#include "engine/tables/text_rows.h"
#include "scheduler/exports/postgres_connection.h"
#include "scheduler/exports/shipment.h"

namespace drover {

std::unique_ptr<RowReceiver> postgresTarget(PostgresConnection& connection, const Shipment& shipment);
std::unique_ptr<RowReceiver> sqliteTarget(const Shipment& shipment);
std::unique_ptr<RowReceiver> csvTarget(const Path& file, bool verbatim);
std::unique_ptr<RowReceiver> jsonTarget(const Path& file);  // an array if it ends in .json, else an object a line

}  // namespace drover
