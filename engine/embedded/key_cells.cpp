#include "engine/embedded/key_cells.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

#include "engine/embedded/row_codec.h"

namespace drover {
namespace {

// The mixing step of wyhash, and of XXH3 for short inputs. The constants are digits of pi.
template <size_t Words>
uint64_t hashOf(const uint64_t* cell) {
  static constexpr std::array<uint64_t, kWidestCell> kSalts{0x243F6A8885A308D3, 0x13198A2E03707344, 0xA4093822299F31D0,
                                                            0x082EFA98EC4E6C89, 0x452821E638D01377, 0xBE5466CF34E90C6C,
                                                            0xC0AC29B7C97C50DD, 0x3F84D5B5B5470917};
  if (const auto key = farKey(cell, Words); !key.empty()) return XXH3_64bits(key.data(), key.size());
  uint64_t hash = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < Words; i += 2) {
    const auto product = static_cast<__uint128_t>(cell[i] ^ kSalts[i]) * (cell[i + 1] ^ kSalts[i + 1]);
    hash += static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }
  return hash * 0x9E3779B97F4A7C15;
}

// What a row writes past its cell is overwritten by the next.
template <size_t Words, class Put>
void fillCells(const RowEncoder& encoder, size_t rows, uint64_t* cells, Arena& arena, Put put) {
  for (size_t row = 0; row < rows; ++row) {
    uint64_t* cell = cells + row * Words;
    if (const size_t size = encoder.size(row); size < 8 * Words) [[likely]] {
      std::memset(put(row, reinterpret_cast<char*>(cell)), 0, 8 * Words);
    } else {
      char* bytes = arena.allocate(size + kOverrun);
      encoder.put(row, bytes);
      std::memset(cell, 0, 8 * Words);
      cell[0] = std::bit_cast<uint64_t>(bytes);
      cell[Words - 1] = kFarKey + size;
    }
  }
}

}  // namespace

size_t cellWordsFor(std::span<const Column> keys, size_t rows, Arena& arena) {
  const RowEncoder encoder(keys, rows, arena);
  size_t fitting = 0;
  for (size_t words = 2; words <= kWidestCell; words += 2) {
    fitting = 0;
    for (size_t row = 0; row < rows; ++row) fitting += encoder.size(row) < 8 * words;
    if (fitting >= rows - rows / 16) return words;
  }
  return fitting >= rows / 2 ? kWidestCell : 2;
}

KeyCells makeCells(std::span<const Column> keys, size_t rows, size_t words, Arena& arena) {
  const RowEncoder encoder(keys, rows, arena);
  auto* cells = arena.allocate<uint64_t>((rows + 1) * words + kOverrun / 8);
  auto* hashes = arena.allocate<uint64_t>(rows);
  withCellWords(words, [&]<size_t Words> {
    if (keys.size() == 1) {
      fillCells<Words>(encoder, rows, cells, arena,
                       [key = keys[0]](size_t row, char* at) { return RowEncoder::put(key, row, at); });
    } else {
      fillCells<Words>(encoder, rows, cells, arena, [encoder](size_t row, char* at) { return encoder.put(row, at); });
    }
    for (size_t row = 0; row < rows; ++row) hashes[row] = hashOf<Words>(cells + row * Words);
  });
  return {cells, hashes};
}

}  // namespace drover
