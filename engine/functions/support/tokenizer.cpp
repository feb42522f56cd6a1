#include "engine/functions/support/tokenizer.h"

#include "engine/functions/support/bags.h"
#include "engine/values/byte_marks.h"

namespace drover {
Tokenizer::Tokenizer(std::string_view separators) : separators_(separators) {
  if (!isAscii(separators)) return;
  for (const signed char separator : separators) lanes_.push_back(Lane{} + separator);
}

// A bit for each byte of a separator.
uint64_t Tokenizer::markSeparators(std::string_view text, size_t block) const {
  if (!lanes_.empty()) {
    return markBlock(text, block, [this](Lane bytes) {
      Lane found{};
      for (const Lane separator : lanes_) found |= bytes == separator;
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
      if (end > start) putTupleOfPart(out, {text.data() + start, end - start}, text);
      start = end + 1;
    }
  }
  if (start < text.size()) putTupleOfPart(out, text.substr(start), text);
  return out.finish();
}

}  // namespace drover
