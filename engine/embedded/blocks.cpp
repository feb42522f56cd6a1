#include "engine/embedded/blocks.h"

#include <algorithm>

namespace drover {

bool Share::take(size_t bytes) {
  const auto size = static_cast<int64_t>(bytes);
  held_ += size;
  if (budget_.left.fetch_sub(size) >= size) return true;
  giveBack(bytes);
  return false;
}

void Share::giveBack(size_t bytes) {
  held_ -= static_cast<int64_t>(bytes);
  budget_.left += static_cast<int64_t>(bytes);
}

void BlockWriter::grow(size_t needed) {
  capacity_ = std::max(2 * capacity_, needed + 256);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
}

bool BlockReader::read(const std::vector<Type>& columns, Batch& batch, Arena& arena, const char** starts) {
  if (rowsLeft_ == 0) return false;
  batch.rows = std::min(rowsLeft_, kBatchRows);
  rowsLeft_ -= batch.rows;
  batch.columns.clear();
  at_ = decodeRun(at_, batch.rows, columns, batch.columns, arena, starts);
  return true;
}

RowBlock BlockStore::put(BlockWriter& writer) {
  const std::string_view bytes = writer.bytes();
  RowBlock block{writer.rows(), bytes.size()};
  if (bytes.empty() || share_.take(bytes.size())) {
    block.inMemory = std::make_unique_for_overwrite<char[]>(bytes.size() + Arena::kSlack);
    std::ranges::copy(bytes, block.inMemory.get());
  } else {
    {
      const std::scoped_lock lock(mutex_);
      if (!file_) file_ = File::anonymous(folder_);
      block.offset = std::exchange(fileSize_, fileSize_ + bytes.size());
    }
    file_.writeAt(block.offset, bytes);
  }
  writer.clear();
  return block;
}

std::string_view BlockStore::bytes(const RowBlock& block, Arena& arena) const {
  if (block.inMemory) return {block.inMemory.get(), block.size};
  char* into = arena.allocate(block.size);
  return {into, file_.readAt(block.offset, into, block.size)};
}

void BlockStore::release(RowBlock& block) {
  if (!block.inMemory) return;
  block.inMemory.reset();
  share_.giveBack(block.size);
}

}  // namespace drover
