// A relation's rows, kept in order for a later stage.
#pragma once

#include <limits>
#include <map>
#include <memory>
#include <mutex>

#include "engine/embedded/blocks.h"
#include "engine/runtime/rows.h"

namespace drover {

struct PlacedBlock {
  std::string_view bytes;
  size_t rows;
  size_t firstRow;  // among all blocks' rows
};

class Spool : public Sink {
 public:
  static constexpr uint64_t kAllRows = std::numeric_limits<uint64_t>::max();

  // It keeps at least the first `wanted` rows, and may drop the rest.
  Spool(std::vector<Type> columns, MemoryBudget& budget, uint64_t wanted = kAllRows)
      : columns_(std::move(columns)), store_(budget), wanted_(wanted) {}

  std::unique_ptr<Writer> writer() override;
  void finish() override {}

  // Splits that have not begun can add nothing that is wanted.
  bool hasEnough() const { return rows_ >= wanted_; }
  // Nor can those that have.
  bool isComplete() const { return isComplete_; }
  uint64_t rows() const { return rows_; }

  // Gives the rows away, once all are written. Their batches stay valid until the reader's next split.
  std::unique_ptr<Source> source();

  // Or, unless it has spilled, they can be used where they lie.
  bool hasSpilled() const { return store_.hasSpilled(); }
  std::vector<PlacedBlock> placedBlocks() const;
  const std::vector<Type>& columns() const { return columns_; }

 private:
  class Filler;
  class Rows;

  std::vector<Type> columns_;
  BlockStore store_;
  uint64_t wanted_;
  std::atomic<uint64_t> rows_ = 0;
  std::atomic<bool> isComplete_ = false;
  std::mutex mutex_;
  std::multimap<size_t, RowBlock> blocks_;  // by the split that they came from
};

}  // namespace drover
