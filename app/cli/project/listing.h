// Partitions and their states, as text for people.
#pragma once

#include <string>
#include <vector>

#include "scheduler/status.h"

namespace drover {

std::string counted(size_t count, std::string_view noun);  // "1 row", "2 rows"
std::string printable(std::string text);                   // without the characters that steer a terminal

// "export reports failed: ..; " for each export that could have been done, but is not.
std::string exportNotes(const PartitionStatus& partition);

// Lines of cells, in columns.
std::string aligned(const std::vector<std::vector<std::string>>& lines);

// A line for each partition: its status, name and reason. With `condensed`, a view's long runs of partitions with the
// same status share a line.
std::string listPartitions(const std::vector<const PartitionStatus*>& partitions, bool condensed);

std::string countStatuses(const std::vector<const PartitionStatus*>& partitions);  // "3 materialized, 1 failed"

}  // namespace drover
