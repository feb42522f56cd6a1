// Compares what is on disk with the records, for all wanted partitions at once.
#pragma once

#include "scheduler/planning/inventory.h"
#include "scheduler/scheduler.h"

namespace drover {

// Fills the nodes' facts from the disk, and looks at all watches.
void lookAtDisk(const Project& project, Inventory& inventory, Watches& watches, const Request& request);

// Whether the file that `readyWhen` names is there. If not, `missing` is its path.
bool isReady(const Project& project, const View& view, const Values& values, const std::string& location,
             std::string& missing);

}  // namespace drover
