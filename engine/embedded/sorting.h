// Runs a Sort whose rows are all in memory. The rows stay where they are; entries that point to them are sorted by
// 8 bytes of their keys, and those that tie by the next 8. Rows with equal keys keep their order.
#pragma once

#include <memory>

#include "engine/embedded/spool.h"
#include "engine/runtime/context.h"

namespace drover {

// Takes the rows of a SortInput, and gives them without their keys. Null if they and their entries do not fit.
std::unique_ptr<Source> sortInMemory(const Spool& keyedRows, MemoryBudget& budget, Context& context);

}  // namespace drover
