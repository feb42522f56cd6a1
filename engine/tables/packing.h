// The members of the tables that travel between processes, for system/packing.h.
#pragma once

#include "engine/tables/job.h"
#include "schema/packing.h"

namespace drover {

void members(TablePartition& it, auto& visit) { visit(it.values, it.paths, it.layout); }
void members(Table& it, auto& visit) { visit(it.name, it.layout, it.partitionFields, it.partitions, it.absence); }
void members(JobOutput& it, auto& visit) {
  visit(it.folder, it.table, it.declared, it.partitionFields, it.partitionValues);
}

}  // namespace drover
