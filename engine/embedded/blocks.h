// Rows that wait between two stages: in memory while the budget lasts, and then in a temporary file.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "engine/embedded/row_codec.h"
#include "system/file.h"

namespace drover {

// Bytes that the waiting rows of one run, and their indexes, may take together.
struct MemoryBudget {
  std::atomic<int64_t> left;
  Path spillFolder;
  std::atomic<size_t> foldingTables = 0;  // which split an allowance of their own: see Grouping
};

// A part of the budget, given back at its end. Safe on several threads.
class Share {
 public:
  explicit Share(MemoryBudget& budget) : budget_(budget) {}
  Share(const Share&) = delete;
  Share& operator=(const Share&) = delete;
  ~Share() { budget_.left += held_; }

  bool take(size_t bytes);  // false if they are not left
  void giveBack(size_t bytes);

 private:
  MemoryBudget& budget_;
  std::atomic<int64_t> held_ = 0;
};

// Encodes rows, one after another.
class BlockWriter {
 public:
  void add(const RowEncoder& encoder, size_t row) {
    if (const size_t needed = size_ + encoder.size(row) + kOverrun; needed > capacity_) grow(needed);
    size_ = encoder.put(row, bytes_.get() + size_) - bytes_.get();
    ++rows_;
  }

  size_t rows() const { return rows_; }
  std::string_view bytes() const { return {bytes_.get(), size_}; }
  void clear() { rows_ = size_ = 0; }

 private:
  void grow(size_t needed);

  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t rows_ = 0;
};

struct RowBlock {
  size_t rows = 0;
  size_t size = 0;
  std::unique_ptr<char[]> inMemory;
  uint64_t offset = 0;  // in the file, if not in memory
};

// Safe on several threads.
class BlockStore {
 public:
  explicit BlockStore(MemoryBudget& budget) : folder_(budget.spillFolder), share_(budget) {}

  RowBlock put(BlockWriter& writer);  // and clears the writer
  std::string_view bytes(const RowBlock& block, Arena& arena) const;
  void release(RowBlock& block);
  bool hasSpilled() const { return fileSize_ > 0; }

 private:
  Path folder_;
  Share share_;
  std::mutex mutex_;
  File file_;
  uint64_t fileSize_ = 0;
};

// Decodes a block into batches, which point into its bytes.
class BlockReader {
 public:
  BlockReader() = default;
  BlockReader(std::string_view bytes, size_t rows) : at_(bytes.data()), rowsLeft_(rows) {}

  // `starts`, if given, has room for kBatchRows, and is told where each row's bytes start.
  bool read(const std::vector<Type>& columns, Batch& batch, Arena& arena, const char** starts = nullptr);

 private:
  const char* at_ = nullptr;
  size_t rowsLeft_ = 0;
};

}  // namespace drover
