// Bigintegers and bigdecimals. Both are held as the text that Java prints, so the functions here take and give that.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace drover {

// A result with more digits than this is a Fault::Data error.
constexpr int64_t kMostBigDigits = 100'000;

// In the order of Java's RoundingMode.
enum class Rounding { Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven, Unnecessary };

// The number `digits` / 10^`scale`.
struct Decimal {
  bool negative = false;
  std::string digits;  // without leading zeros, so none for zero
  int64_t scale = 0;

  static std::optional<Decimal> parse(std::string_view text);  // as Java's BigDecimal does
  static Decimal of(std::string_view wellFormed) { return parse(wellFormed).value_or(Decimal()); }
  static Decimal of(double finite);  // the digits that it prints as

  int64_t exponent() const { return std::ssize(digits) - 1 - scale; }  // of the first digit
  Decimal rounded(int64_t places, Rounding rounding) const;            // has exactly that scale
  std::string text() const;                                            // as Java prints it
  std::string plainText() const;                                       // without an exponent
  int64_t lowBits() const;                                             // of the whole part
  std::strong_ordering compare(const Decimal& other) const;            // the scale counts for nothing
};

std::string addBig(std::string_view a, std::string_view b);
std::string subtractBig(std::string_view a, std::string_view b);
std::string multiplyBig(std::string_view a, std::string_view b);
std::string negateBig(std::string_view a);

// The divisor must not be zero.
Decimal divideBig(const Decimal& a, const Decimal& b, int64_t places, Rounding rounding);
Decimal divideBigToPrecision(const Decimal& a, const Decimal& b, int64_t digits);  // as under a Java MathContext

}  // namespace drover
