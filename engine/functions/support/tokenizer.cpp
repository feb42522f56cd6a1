#include "engine/functions/support/tokenizer.h"

#include "engine/functions/support/bags.h"
#include "engine/values/byte_marks.h"

namespace drover {
namespace {

// Most words fit a lane, and are copied without a call.
void putWord(std::string_view text, size_t start, size_t size, ValueWriter& out) {
  if (size > 252) return putTuple(out, {Value::text(text.substr(start, size))});
  char* at = out.reserve(4 + size + sizeof(Lane));
  const uint32_t tags =
      static_cast<uint32_t>(Kind::Tuple) | (size + 2) << 8 | static_cast<uint32_t>(Kind::CharArray) << 16 | size << 24;
  std::memcpy(at, &tags, 4);
  if (size <= sizeof(Lane) && start + sizeof(Lane) <= text.size()) {
    std::memcpy(at + 4, text.data() + start, sizeof(Lane));
  } else {
    std::memcpy(at + 4, text.data() + start, size);
  }
  out.advance(4 + size);
}

}  // namespace

// A bit for each byte of a separator.
uint64_t Tokenizer::markSeparators(std::string_view text, size_t block) const {
  if (isAscii(separators_)) {
    return markBlock(text, block, [this](Lane bytes) {
      Lane found{};
      for (const signed char separator : separators_) found |= bytes == separator;
      return found;
    });
  }
  uint64_t marks = 0;
  for (size_t i = 0; i < std::min(kMarkBlock, text.size() - block); ++i) {
    size_t start = block + i, end = start + 1;
    while (start > 0 && isContinuationByte(text[start])) --start;
    while (end < text.size() && isContinuationByte(text[end])) ++end;
    marks |= uint64_t{separators_.contains(text.substr(start, end - start))} << i;
  }
  return marks;
}

std::string_view Tokenizer::tokenize(std::string_view text, ValueWriter& out) const {
  size_t start = 0;
  for (size_t block = 0; block < text.size(); block += kMarkBlock) {
    for (uint64_t marks = markSeparators(text, block); marks != 0; marks &= marks - 1) {
      const size_t end = block + std::countr_zero(marks);
      if (end > start) putWord(text, start, end - start, out);
      start = end + 1;
    }
  }
  if (start < text.size()) putWord(text, start, text.size() - start, out);
  return out.finish();
}

}  // namespace drover
