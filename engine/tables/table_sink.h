// Writes rows into a table that no transformation computes.
#pragma once

#include <functional>
#include <memory>

#include "engine/runtime/context.h"
#include "engine/tables/row_match.h"

namespace drover {

// Passes on the fields that the files hold.
std::unique_ptr<Sink> keepStoredFields(std::unique_ptr<Sink> sink, RowMatch match);

// Calls `finished` when `sink` has finished.
std::unique_ptr<Sink> whenFinished(std::unique_ptr<Sink> sink, std::function<void()> finished);

// Finishing the sink commits `write`. Rows may go to any number of partitions, in any order.
std::unique_ptr<Sink> writeIntoTable(std::shared_ptr<TableWrite> write, const Table& table, const StaticValues& statics,
                                     const RowMatch& match, bool ordered, Context& context);

}  // namespace drover
