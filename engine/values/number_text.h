// Reading numbers from text: the quick path for plain digits, and Java's conversions.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "engine/values/text.h"

namespace drover {

// One to eight digits, all converted at once. False for anything else.
inline bool readFewDigits(const char* at, size_t size, uint64_t& value) {
  constexpr uint64_t kZeros = 0x3030303030303030;
  uint64_t word = (loadFewBytes(at, size) ^ kZeros) << (8 * (8 - size));
  if (((word + 0x7676767676767676) | word) & 0x8080808080808080) return false;
  word = (word * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFF;
  value = word * (10000 * 0x100000000 + 1) >> 32;
  return true;
}

// One to sixteen digits after an optional minus sign. False for anything else.
inline bool readPlainInteger(std::string_view text, int64_t& value) {
  if (text.empty()) return false;
  const bool negative = text[0] == '-';
  const char* at = text.data() + negative;
  const size_t size = text.size() - negative;
  uint64_t high = 0, low = 0;
  if (size - 1 < 8) {
    if (!readFewDigits(at, size, low)) return false;
  } else if (size - 1 >= 16 || !readFewDigits(at, size - 8, high) || !readFewDigits(at + size - 8, 8, low)) {
    return false;
  }
  const auto magnitude = static_cast<int64_t>(high * 100'000'000 + low);
  value = negative ? -magnitude : magnitude;
  return true;
}

// As Java's Long.parseLong: a sign and digits, nothing else.
std::optional<int64_t> parseInteger(std::string_view text);

// As Java's cast: toward zero, saturating, and 0 for NaN.
template <class Integer>
Integer truncateTo(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  if (value > static_cast<double>(Limits::min())) return static_cast<Integer>(value);
  return value < 0 ? Limits::min() : 0;
}

}  // namespace drover
