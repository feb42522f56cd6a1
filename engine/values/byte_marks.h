// Finding chosen bytes in short texts, sixteen at a time, without reading past their ends.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "engine/values/text.h"
#include "engine/values/value.h"

namespace drover {

// Its bytes are signed, so those beyond ASCII are negative.
using Lane [[gnu::vector_size(16)]] = signed char;

constexpr size_t kMarkBlock = 64;

// A bit for each byte that a comparison of lanes found true.
inline uint64_t laneBits(Lane truths) {
#ifdef __SSE2__
  return _mm_movemask_epi8(std::bit_cast<__m128i>(truths));
#else
  uint64_t bits = 0;
  for (size_t i = 0; i < sizeof(Lane); ++i) bits |= static_cast<uint64_t>(truths[i] & 1) << i;
  return bits;
#endif
}

// Fewer bytes than fill a lane, then zeros.
inline Lane loadShortLane(const char* at, size_t size) {
  using Halves [[gnu::vector_size(16)]] = uint64_t;
  if (size <= 8) return std::bit_cast<Lane>(Halves{size == 0 ? 0 : loadFewBytes(at, size), 0});
  const uint64_t high = loadUnaligned<uint64_t>(at + size - 8) >> (8 * (16 - size));
  return std::bit_cast<Lane>(Halves{loadUnaligned<uint64_t>(at), high});
}

// A bit for each byte that `test` chooses, among up to kMarkBlock bytes of the text from the offset `block`.
template <class Test>
[[gnu::always_inline]] inline uint64_t markBlock(std::string_view text, size_t block, Test test) {
  constexpr size_t kLane = sizeof(Lane);
  const char* at = text.data() + block;
  const size_t size = std::min(text.size() - block, kMarkBlock);
  if (text.size() < kLane) return laneBits(test(loadShortLane(at, size))) & ((uint64_t{1} << size) - 1);
  uint64_t marks = 0;
  size_t done = 0;
  for (; done + kLane <= size; done += kLane) marks |= laneBits(test(loadUnaligned<Lane>(at + done))) << done;
  if (done < size) marks |= laneBits(test(loadUnaligned<Lane>(at + size - kLane))) >> (done + kLane - size) << done;
  return marks;
}

// Puts a part of `whole`. Most parts fit a lane, and are copied without a call or a branch on their size.
[[gnu::always_inline]] inline void putPart(ValueWriter& out, Kind kind, std::string_view part, std::string_view whole) {
  constexpr size_t kLane = sizeof(Lane);
  if (part.size() > kLane || static_cast<size_t>(whole.end() - part.begin()) < kLane) return out.put(kind, part);
  char* at = out.reserve(2 + kLane);
  at[0] = static_cast<char>(kind);
  at[1] = static_cast<char>(part.size());
  std::memcpy(at + 2, part.data(), kLane);
  out.advance(2 + part.size());
}

// Likewise, appends its bytes alone.
[[gnu::always_inline]] inline void appendPart(TextBuilder& out, std::string_view part, std::string_view whole) {
  constexpr size_t kLane = sizeof(Lane);
  if (part.size() > kLane || static_cast<size_t>(whole.end() - part.begin()) < kLane) return out.append(part);
  std::memcpy(out.reserve(kLane), part.data(), kLane);
  out.advance(part.size());
}

// As string_view::find. Only places where the first and the last byte fit are compared.
inline size_t findBytes(std::string_view text, std::string_view wanted, size_t from = 0) {
  if (wanted.size() <= 1 || text.size() < wanted.size()) return text.find(wanted, from);
  const auto starts = text.substr(0, text.size() - wanted.size() + 1), ends = text.substr(wanted.size() - 1);
  const auto is = [](signed char byte) { return [byte](Lane bytes) { return bytes == byte; }; };
  for (size_t block = from; block < starts.size(); block += kMarkBlock) {
    uint64_t marks = markBlock(starts, block, is(wanted.front())) & markBlock(ends, block, is(wanted.back()));
    for (; marks != 0; marks &= marks - 1) {
      const size_t start = block + std::countr_zero(marks);
      if (sameBytes({text.data() + start, wanted.size()}, wanted)) return start;
    }
  }
  return std::string_view::npos;
}

}  // namespace drover
