// Decides what a partition's state is and whether it must run. It reads only the node and those that it needs.
#pragma once

#include "scheduler/planning/node.h"

namespace drover {

// All that the node needs has its verdict. Without `retryFailures`, a run that failed is not repeated as it was.
Verdict assess(const GraphNode& node, bool retryFailures);

// The verdict for data that is not being replaced.
Verdict standing(const GraphNode& node, Status status, std::string reason);

}  // namespace drover
