// Reading numbers from text: the quick path for plain digits, and Java's conversions.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "engine/values/text.h"

namespace drover {

// Converts the digits in the lowest one to eight bytes of a word, all at once. False for anything else.
inline bool readDigitWord(uint64_t word, size_t size, uint64_t& value) {
  word = (word ^ 0x3030303030303030) << (8 * (8 - size));
  if (((word + 0x7676767676767676) | word) & 0x8080808080808080) return false;
  word = (word * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFF;
  value = word * (10000 * 0x100000000 + 1) >> 32;
  return true;
}

inline bool readFewDigits(const char* at, size_t size, uint64_t& value) {
  return readDigitWord(loadFewBytes(at, size), size, value);
}

// One to sixteen digits after an optional minus sign. False for anything else.
[[gnu::always_inline]] inline bool readPlainInteger(std::string_view text, int64_t& value) {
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

constexpr std::array kPowersOfTen = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

// Up to eight digits and maybe a point, after an optional minus sign. One division gives the nearest double.
inline bool readShortDecimal(std::string_view text, double& value) {
  const bool negative = text.starts_with('-');
  const size_t size = text.size() - negative;
  if (size - 1 >= 8) return false;
  uint64_t word = loadFewBytes(text.data() + negative, size), digits = 0;
  const uint64_t others = word ^ 0x2E2E2E2E2E2E2E2E;
  const uint64_t points = (others - 0x0101010101010101) & ~others & 0x8080808080808080;
  const uint64_t before = ((points & -points) >> 7) - 1;  // all ones if there is no point
  const size_t count = size - (points != 0), places = points != 0 ? count - std::countr_zero(points) / 8 : 0;
  word = (word & before) | (word >> 8 & ~before);
  if (count == 0 || !readDigitWord(word, count, digits)) return false;
  const double magnitude = static_cast<int32_t>(digits) / kPowersOfTen[places];
  value = negative ? -magnitude : magnitude;
  return true;
}

// As Java's Long.parseLong: a sign and digits, nothing else.
std::optional<int64_t> parseInteger(std::string_view text);

// The value in units of the decimal place, rounded. None near a tie, where the binary value and the digits that it
// prints as may round differently.
inline std::optional<int64_t> nearestUnits(double value, int64_t places) {
  if (places < 0 || places >= std::ssize(kPowersOfTen)) return {};
  const double scaled = value * kPowersOfTen[places], nearest = std::rint(scaled);
  return std::abs(scaled) < 1e11 && std::abs(scaled - nearest) < 0.499 ? std::optional<int64_t>(nearest) : std::nullopt;
}

// As Java's cast: toward zero, saturating, and 0 for NaN.
template <class Integer>
Integer truncateTo(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  if (value > static_cast<double>(Limits::min())) return static_cast<Integer>(value);
  return value < 0 ? Limits::min() : 0;
}

}  // namespace drover
