// A view's published or delivered partitions, as the table that the engine reads.
#pragma once

#include <vector>

#include "engine/tables/catalog.h"
#include "scheduler/planning/inventory.h"

namespace drover {

// All `partitions` have data. The inspector tells the fields of a view that has none yet; it may be null.
Table tableOf(const Project& project, const Shelf& shelf, const std::vector<const GraphNode*>& partitions, Store& store,
              Inspector* inspector);

}  // namespace drover
