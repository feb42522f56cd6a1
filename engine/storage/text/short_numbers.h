// Reads plainly written numbers eight digits at a time. All else is left to the full rules, by returning false.
// Eight bytes after the text must be readable.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "engine/storage/text/field_casts.h"
#include "engine/values/number_text.h"

namespace drover {
namespace digits {

constexpr uint64_t kEachByte = 0x0101010101010101;

inline uint64_t load(const char* at) { return loadUnaligned<uint64_t>(at); }

// The lowest bit that is set lies in the first byte that equals `wanted`.
inline uint64_t firstByteEqual(uint64_t word, char wanted) {
  const uint64_t differences = word ^ (kEachByte * static_cast<uint8_t>(wanted));
  return (differences - kEachByte) & ~differences & (kEachByte * 0x80);
}

// From 1 to 16 digits.
inline bool parse(const char* at, size_t count, uint64_t& value) {
  if (count - 1 < 8) return readDigitWord(load(at), count, value);
  uint64_t high = 0;
  if (count - 1 >= 16 || !readDigitWord(load(at), count - 8, high) || !readDigitWord(load(at + count - 8), 8, value))
    return false;
  value += high * 100'000'000;
  return true;
}

}  // namespace digits

// The text is not empty.
template <std::integral T>
bool parseShortNumber(std::string_view text, T& value) {
  const bool negative = text[0] == '-';
  uint64_t magnitude = 0;
  if (!digits::parse(text.data() + negative, text.size() - negative, magnitude)) return false;
  value = static_cast<T>(negative ? -magnitude : magnitude);
  return magnitude <= std::numeric_limits<T>::max();
}

// Up to seven digits around a point. They and the power of ten are exact even as floats, so dividing rounds right.
template <std::floating_point T>
bool parseShortNumber(std::string_view text, T& value) {
  using namespace digits;
  const bool negative = text[0] == '-';
  const size_t size = text.size() - negative;
  if (size - 2 > 6) return false;
  const uint64_t word = load(text.data() + negative);
  const size_t point = std::countr_zero(firstByteEqual(word, '.')) / 8;
  if (point >= size) return false;
  const uint64_t before = (uint64_t{1} << (8 * point)) - 1;
  uint64_t magnitude = 0;
  if (!readDigitWord((word & before) | (word >> 8 & ~before), size - 1, magnitude)) return false;
  value = static_cast<T>(static_cast<int32_t>(magnitude)) / static_cast<T>(kPowersOfTen[size - 1 - point]);
  if (negative) value = -value;
  return true;
}

// Reads texts that are only digits, with SIMD, and stops at or shortly before any other. Gives how many it has read,
// which is none on a machine without masked loads.
size_t readDigitRuns(const std::string_view* texts, size_t count, int32_t* values);
size_t readDigitRuns(const std::string_view* texts, size_t count, int64_t* values);

// Fills `values`, and makes empty fields null. `other(row)` deals with each field that is no short number; the first
// row for which it gives false is the result.
template <class T, class Other>
std::optional<size_t> readShortNumbers(const FieldTexts& fields, T* values, Other other) {
  const auto [texts, nulls, rows, isUtf8] = fields;
  size_t stretch = std::integral<T> ? 4 : rows;  // it grows while the runs are too short to pay
  for (size_t row = 0; row < rows;) {
    if constexpr (std::integral<T>) {
      const size_t run = readDigitRuns(texts + row, rows - row, values + row);
      stretch = run >= 8 ? 4 : 2 * stretch;
      row += run;
    }
    for (const size_t end = std::min(rows, row + stretch); row < end; ++row) {
      const std::string_view text = texts[row];
      if (text.empty()) {
        values[row] = 0;
        nulls[row] = true;
      } else if (!parseShortNumber(text, values[row]) && !other(row)) [[unlikely]] {
        return row;
      }
    }
  }
  return std::nullopt;
}

}  // namespace drover
