// Runs a Join of which one input is held in memory, while the other streams past.
#pragma once

#include <memory>

#include "engine/embedded/spool.h"
#include "engine/plan/node.h"
#include "engine/runtime/context.h"

namespace drover {

// `held` has the rows of input `side`. Gives null, and leaves `streamed` alone, if they and their index do not fit.
std::unique_ptr<Source> joinInMemory(const Node& node, size_t side, const Spool& held,
                                     std::unique_ptr<Source>& streamed, MemoryBudget& budget, Context& context);

}  // namespace drover
