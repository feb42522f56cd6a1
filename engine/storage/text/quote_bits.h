// Follows CSV's quotes through 64 bytes at a time, with a bit for each byte.
#pragma once

#include <cstdint>

namespace drover {

// The bytes from each opening quote up to, but without, its closing one. `before` is this of the previous bytes.
constexpr uint64_t quotedBits(uint64_t quotes, uint64_t before) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) quotes ^= quotes << shift;
  return quotes ^ -(before >> 63);
}

// The bytes that follow one of `bits`.
constexpr uint64_t followingBits(uint64_t bits, uint64_t before) { return bits << 1 | before >> 63; }

}  // namespace drover
