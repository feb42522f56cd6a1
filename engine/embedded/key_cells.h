// The keys of a hash table, each in a cell of a few words, so that they are hashed and compared without a branch.
//
// A cell holds its key's encoded row, padded with zeros. A key that does not leave the last byte free lies elsewhere:
// then the first word points to it, and the last holds its length and a mark.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/values/column.h"

namespace drover {

constexpr size_t kWidestCell = 8;  // words

// The fewest words that hold nearly all of these keys.
size_t cellWordsFor(std::span<const Column> keys, size_t rows, Arena& arena);

struct KeyCells {
  const uint64_t* cells;
  const uint64_t* hashes;  // these depend on the size of the cells
};

KeyCells makeCells(std::span<const Column> keys, size_t rows, size_t words, Arena& arena);

// Calls `work.operator()<words>()`.
template <class Work>
void withCellWords(size_t words, Work work) {
  switch (words) {
    case 2: return work.template operator()<2>();
    case 4: return work.template operator()<4>();
    case 6: return work.template operator()<6>();
    default: return work.template operator()<kWidestCell>();
  }
}

constexpr uint64_t kFarKey = uint64_t{1} << 56;

// Empty for a key that is in its cell.
inline std::string_view farKey(const uint64_t* cell, size_t words) {
  if (cell[words - 1] < kFarKey) return {};
  return {std::bit_cast<const char*>(cell[0]), cell[words - 1] - kFarKey};
}

inline const char* keyBytes(const uint64_t* cell, size_t words) {
  return cell[words - 1] < kFarKey ? reinterpret_cast<const char*>(cell) : std::bit_cast<const char*>(cell[0]);
}

// Copies a cell, and into `kept` a key that lies elsewhere.
template <size_t Words>
void keepCell(const uint64_t* cell, uint64_t* into, Arena& kept) {
  std::memcpy(into, cell, 8 * Words);
  if (const auto key = farKey(cell, Words); !key.empty()) into[0] = std::bit_cast<uint64_t>(kept.copy(key).data());
}

template <size_t Words>
bool sameWords(const uint64_t* a, const uint64_t* b) {
  uint64_t difference = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < Words; ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

template <size_t Words>
bool sameKey(const uint64_t* a, const uint64_t* b) {
  if (a[Words - 1] < kFarKey) return sameWords<Words>(a, b);
  return a[Words - 1] == b[Words - 1] && farKey(a, Words) == farKey(b, Words);
}

}  // namespace drover
