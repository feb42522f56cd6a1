// Rows that wait between two stages: in memory while the budget lasts, and then in a temporary file.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "engine/values/column.h"
#include "system/file.h"

namespace drover {

// Bytes that the waiting rows of one run may take together.
struct MemoryBudget {
  std::atomic<int64_t> left;
  Path spillFolder;
};

// Encodes rows, one after another.
class BlockWriter {
 public:
  void add(const Batch& batch, size_t row);

  size_t rows() const { return rows_; }
  std::string_view bytes() const { return {bytes_.get(), size_}; }
  void clear() { rows_ = size_ = 0; }

 private:
  char* reserve(char* at, size_t more);

  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t rows_ = 0;
};

struct Block {
  size_t rows = 0;
  size_t size = 0;
  std::unique_ptr<char[]> inMemory;
  uint64_t offset = 0;  // in the file, if not in memory
};

// Safe on several threads.
class BlockStore {
 public:
  explicit BlockStore(MemoryBudget& budget) : budget_(budget) {}
  BlockStore(const BlockStore&) = delete;
  BlockStore& operator=(const BlockStore&) = delete;
  ~BlockStore() { budget_.left += held_; }

  Block put(BlockWriter& writer);  // and clears the writer
  std::string_view bytes(const Block& block, Arena& arena) const;
  void release(Block& block);

 private:
  MemoryBudget& budget_;
  std::atomic<int64_t> held_ = 0;
  std::mutex mutex_;
  File file_;
  uint64_t fileSize_ = 0;
};

// Decodes a block into batches, which point into its bytes.
class BlockReader {
 public:
  BlockReader() = default;
  BlockReader(std::string_view bytes, size_t rows) : at_(bytes.data()), rowsLeft_(rows) {}

  bool read(const std::vector<Type>& columns, Batch& batch, Arena& arena);

 private:
  const char* at_ = nullptr;
  size_t rowsLeft_ = 0;
};

}  // namespace drover
