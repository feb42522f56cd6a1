// The changes that users make to partitions without running anything. Each gives the partitions that it changed. All
// but `invalidate` need the lock on builds.
#pragma once

#include <string>
#include <vector>

#include "scheduler/sitting.h"

namespace drover {

using Selections = std::vector<Selection>;

std::vector<PartitionStatus> invalidatePartitions(Sitting& sitting, const Selections& selections);
std::vector<PartitionStatus> rollBackPartitions(Sitting& sitting, const Selections& selections);
std::vector<PartitionStatus> adoptPartitions(Sitting& sitting, const Selections& selections, const std::string& from);
std::vector<PartitionStatus> dropPartitions(Sitting& sitting, const Selections& selections);

// The stored names of data that no view declares now.
std::vector<std::string> undeclaredNames(const Project& project, Store& store);
size_t removeStored(Sitting& sitting, const std::string& stored);  // gives the number of partitions

}  // namespace drover
