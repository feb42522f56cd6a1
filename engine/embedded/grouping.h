// Runs a Group: takes its rows as a sink, and gives its groups as a source.
//
// Each thread first folds its rows into a small table of its own; rows for bags gain nothing by that, and skip it. What
// is left is dealt out by key hash into partitions, which may spill. Each partition is then grouped alone, and one that
// is too large for that is dealt out again. Bags hold their tuples in the order of the input.
#pragma once

#include <memory>

#include "engine/embedded/group_table.h"
#include "engine/embedded/partitions.h"
#include "engine/runtime/rows.h"

namespace drover {

class Grouping : public Sink {
 public:
  Grouping(const Node& node, MemoryBudget& budget, const Settings& settings);

  std::unique_ptr<Writer> writer() override;
  void finish() override {}

  // Gives the groups away, once all rows are written. A few thousand groups come in the order of their keys, as they
  // do from Pig with one reducer.
  std::unique_ptr<Source> source();

 private:
  class Folder;
  class Groups;

  const Node& node_;
  GroupShape shape_;
  GroupShape dealtShape_;      // that groups the rows in the partitions
  std::vector<size_t> taken_;  // the input's columns, in the order of the shape
  size_t memory_;
  unsigned threads_;
  MemoryBudget& budget_;
  BlockStore store_;
  Partitions partitions_;
};

}  // namespace drover
