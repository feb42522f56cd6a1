// Rows that are dealt out by the hash of their keys, so that each part can be grouped alone.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "engine/embedded/blocks.h"

namespace drover {

struct Partition {
  // Neighbouring rows that came from one split of the input.
  struct Run {
    size_t split;
    uint32_t block;
    uint32_t offset;
    uint32_t rows;
  };

  std::vector<RowBlock> blocks;
  std::vector<Run> runs;
  size_t rows = 0;
  size_t bytes = 0;
  unsigned depth = 0;  // how often its rows were dealt out before

  void add(RowBlock block, std::span<const Run> itsRuns);
  void add(Partition other);
};

struct Partitions {
  Partitions(size_t count, unsigned depth) : all(count) {
    for (auto& partition : all) partition.depth = depth;
  }

  std::vector<Partition> all;  // a power of two of them
  std::mutex mutex;
};

// One thread's way of dealing rows out. Their first columns are the keys.
class Dealer {
 public:
  Dealer(size_t keys, BlockStore& store, Partitions& partitions)
      : keys_(keys), store_(store), partitions_(partitions), pending_(partitions.all.size()) {}

  void deal(const Batch& batch, size_t split);
  void finish();

 private:
  struct Pending {
    BlockWriter rows;
    std::vector<Partition::Run> runs;
  };

  void flush(size_t partition);

  size_t keys_;
  BlockStore& store_;
  Partitions& partitions_;
  std::vector<Pending> pending_;
  Arena scratch_;
};

// Reads partitions back, for one thread.
class PartitionReader {
 public:
  PartitionReader(const BlockStore& store, std::vector<Type> columns) : store_(store), columns_(std::move(columns)) {}

  // Holds one block at a time.
  void stream(const Partition& partition, const std::function<void(const Batch&, size_t split)>& visit);

  // In the order of the input, however threads shared the dealing. The rows' bytes stay until the next call.
  void loadInOrder(Partition& partition, const std::function<void(const Batch&)>& visit);

 private:
  void decode(std::string_view block, const Partition::Run& run, const std::function<void(const Batch&)>& visit);

  const BlockStore& store_;
  std::vector<Type> columns_;
  Batch batch_;
  Arena loaded_;
  Arena scratch_;
};

}  // namespace drover
