// Takes the rows of a Sort, and puts one key before each: bytes that sort as the row must. No key starts another.
#pragma once

#include <memory>

#include "engine/embedded/spool.h"
#include "engine/plan/node.h"

namespace drover {

class SortInput : public Sink {
 public:
  // Rows that cannot be among the first `wanted` may be dropped.
  SortInput(const Node& node, MemoryBudget& budget, uint64_t wanted);

  std::unique_ptr<Writer> writer() override;
  void finish() override {}

  Spool& keyedRows() { return spool_; }

 private:
  class Keyer;

  const std::vector<SortKey>& keys_;
  uint64_t wanted_;
  Spool spool_;
};

}  // namespace drover
