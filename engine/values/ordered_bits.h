// Floating-point numbers as integers that sort as Java's Double.compare does: -0.0 before 0.0, and one NaN, last.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace drover {

inline int64_t orderedBits(double value) {
  const auto bits = std::bit_cast<int64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value);
  return bits < 0 ? bits ^ std::numeric_limits<int64_t>::max() : bits;
}

}  // namespace drover
