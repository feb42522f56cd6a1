#include "engine/embedded/blocks.h"

#include <algorithm>
#include <cstring>

namespace drover {
namespace {

// Each value starts with one byte: kNull, the length of short bytes, or kLong before a longer length or a number.
constexpr uint8_t kNull = 255, kLong = 254;
constexpr size_t kLongestFixedPart = 9;

void copyNumber(char* to, const char* from, size_t width) {
  if (width == 8) {
    std::memcpy(to, from, 8);
  } else if (width == 4) {
    std::memcpy(to, from, 4);
  } else {
    *to = *from;
  }
}

}  // namespace

char* BlockWriter::reserve(char* at, size_t more) {
  const size_t used = at - bytes_.get();
  if (used + more <= capacity_) [[likely]]
    return at;
  capacity_ = std::max(2 * capacity_, used + more + 256);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
  std::copy_n(bytes_.get(), used, larger.get());
  bytes_ = std::move(larger);
  return bytes_.get() + used;
}

void BlockWriter::add(const Batch& batch, size_t row) {
  const size_t fixedParts = kLongestFixedPart * batch.columns.size();
  char* at = reserve(bytes_.get() + size_, fixedParts);
  for (const Column& column : batch.columns) {
    if (column.nulls[row]) {
      *at++ = static_cast<char>(kNull);
    } else if (isHeldAsBytes(column.kind)) {
      const std::string_view text = column.texts()[row];
      at = reserve(at, text.size() + fixedParts);
      *at++ = static_cast<char>(std::min<size_t>(text.size(), kLong));
      if (const uint64_t length = text.size(); length >= kLong) {
        std::memcpy(at, &length, 8);
        at += 8;
      }
      at = std::ranges::copy(text, at).out;
    } else {
      *at++ = static_cast<char>(kLong);
      const size_t width = numberWidth(column.kind);
      copyNumber(at, column.as<char>() + row * width, width);
      at += width;
    }
  }
  size_ = at - bytes_.get();
  ++rows_;
}

bool BlockReader::read(const std::vector<Type>& columns, Batch& batch, Arena& arena) {
  if (rowsLeft_ == 0) return false;
  batch.rows = std::min(rowsLeft_, kBatchRows);
  rowsLeft_ -= batch.rows;
  batch.columns.clear();
  for (const auto& type : columns) batch.columns.push_back(Column::uninitialised(type.kind(), batch.rows, arena));
  const char* at = at_;
  for (size_t row = 0; row < batch.rows; ++row) {
    for (const Column& column : batch.columns) {
      const auto first = static_cast<uint8_t>(*at++);
      column.nulls[row] = first == kNull;
      if (isHeldAsBytes(column.kind)) {
        uint64_t length = first == kNull ? 0 : first;
        if (first == kLong) {
          std::memcpy(&length, at, 8);
          at += 8;
        }
        column.texts()[row] = {at, length};
        at += length;
      } else {
        const size_t width = numberWidth(column.kind);
        copyNumber(column.as<char>() + row * width, first == kNull ? "\0\0\0\0\0\0\0" : at, width);
        at += first == kNull ? 0 : width;
      }
    }
  }
  at_ = at;
  return true;
}

Block BlockStore::put(BlockWriter& writer) {
  const std::string_view bytes = writer.bytes();
  Block block{writer.rows(), bytes.size()};
  const auto size = static_cast<int64_t>(bytes.size());
  if (budget_.left.fetch_sub(size) >= size) {
    held_ += size;
    block.inMemory = std::make_unique_for_overwrite<char[]>(bytes.size() + Arena::kSlack);
    std::ranges::copy(bytes, block.inMemory.get());
  } else {
    budget_.left += size;
    {
      const std::scoped_lock lock(mutex_);
      if (!file_) file_ = File::anonymous(budget_.spillFolder);
      block.offset = std::exchange(fileSize_, fileSize_ + bytes.size());
    }
    file_.writeAt(block.offset, bytes);
  }
  writer.clear();
  return block;
}

std::string_view BlockStore::bytes(const Block& block, Arena& arena) const {
  if (block.inMemory) return {block.inMemory.get(), block.size};
  char* into = arena.allocate(block.size);
  return {into, file_.readAt(block.offset, into, block.size)};
}

void BlockStore::release(Block& block) {
  if (!block.inMemory) return;
  block.inMemory.reset();
  held_ -= static_cast<int64_t>(block.size);
  budget_.left += static_cast<int64_t>(block.size);
}

}  // namespace drover
