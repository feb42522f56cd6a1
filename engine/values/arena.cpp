#include "engine/values/arena.h"

#include <algorithm>

namespace drover {

void Arena::grow(size_t size) {
  constexpr size_t kFirstBlock = 4 << 10, kDoublings = 8;
  if (inUse_ == blocks_.size() || blocks_[inUse_].size <= size) {
    const size_t bytes = std::max(size + 8, kFirstBlock << std::min(inUse_, kDoublings));
    Block block{std::make_unique_for_overwrite<char[]>(bytes + kSlack), bytes};
    if (inUse_ == blocks_.size()) blocks_.emplace_back();
    blocks_[inUse_] = std::move(block);
  }
  next_ = blocks_[inUse_].bytes.get();
  end_ = next_ + blocks_[inUse_++].size;
}

void Arena::rewind(Mark mark) {
  inUse_ = mark.block;
  next_ = mark.next;
  end_ = inUse_ == 0 ? nullptr : blocks_[inUse_ - 1].bytes.get() + blocks_[inUse_ - 1].size;
}

size_t Arena::capacity() const {
  size_t bytes = 0;
  for (const auto& block : blocks_) bytes += block.size;
  return bytes;
}

void TextBuilder::grow(size_t size) {
  constexpr size_t kLargestStep = 32 << 10;
  const size_t used = this->size();
  const size_t room = std::max(step_, 2 * used + size + 1);
  step_ = std::min(4 * step_, kLargestStep);
  char* bytes = arena_.allocate(room);
  if (used > 0) std::memcpy(bytes, begin_, used);
  begin_ = bytes;
  next_ = bytes + used;
  end_ = bytes + room;
}

}  // namespace drover
