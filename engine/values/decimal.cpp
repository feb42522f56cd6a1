// What can be done with a big number's digits alone.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diagnostics/error.h"
#include "engine/values/big_number.h"
#include "engine/values/number_text.h"
#include "engine/values/print.h"

namespace drover {
namespace {

// `dropped` is the digits of the fraction that is lost, without trailing zeros. There is at least one.
bool roundsAway(Rounding rounding, bool negative, bool odd, std::string_view dropped) {
  switch (rounding) {
    case Rounding::Up: return true;
    case Rounding::Down: return false;
    case Rounding::Ceiling: return !negative;
    case Rounding::Floor: return negative;
    case Rounding::HalfUp: return dropped >= "5";
    case Rounding::HalfDown: return dropped > "5";
    case Rounding::HalfEven: return dropped > "5" || (dropped == "5" && odd);
    default: throw Error(Fault::Data, "rounding is necessary, but the rounding mode forbids it");
  }
}

std::string_view withoutTrailingZeros(std::string_view digits) {
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  Decimal number{.negative = text.starts_with('-')};
  text.remove_prefix(number.negative || text.starts_with('+'));
  bool afterPoint = false, hasDigit = false;
  for (; !text.empty() && lowerCase(text[0]) != 'e'; text.remove_prefix(1)) {
    if (text[0] == '.' && !std::exchange(afterPoint, true)) continue;
    if (!isDigit(text[0])) return {};
    if (text[0] != '0' || !number.digits.empty()) number.digits += text[0];
    number.scale += afterPoint;
    hasDigit = true;
  }
  const auto power = text.empty() ? 0 : parseInteger(text.substr(1));
  if (!hasDigit || !power || !std::in_range<int32_t>(*power)) return {};
  number.scale -= *power;
  number.negative &= !number.digits.empty();
  return std::in_range<int32_t>(number.scale) ? std::optional(std::move(number)) : std::nullopt;
}

Decimal Decimal::of(double finite) {
  std::array<char, kLongestNumber> text;
  return of(std::string_view(text.data(), printNumber(text.data(), finite)));
}

Decimal Decimal::rounded(int64_t places, Rounding rounding) const {
  Decimal out{negative, digits, places};
  if (digits.empty()) return out;
  const int64_t kept = std::ssize(digits) + places - scale;
  if (kept > kMostBigDigits) {
    throw Error(Fault::Data, fmt::format("a big number may have at most {} digits", kMostBigDigits));
  }
  out.digits.resize(std::max<int64_t>(kept, 0), '0');
  if (places >= scale) return out;
  const auto dropped = kept < 0 ? "01" : withoutTrailingZeros(std::string_view(digits).substr(kept));
  if (!dropped.empty() && roundsAway(rounding, negative, kept > 0 && out.digits.back() % 2 == 1, dropped)) {
    auto digit = out.digits.rbegin();
    for (; digit != out.digits.rend() && *digit == '9'; ++digit) *digit = '0';
    if (digit == out.digits.rend()) {
      out.digits.insert(0, "1");
    } else {
      ++*digit;
    }
  }
  out.negative &= !out.digits.empty();
  return out;
}

std::string Decimal::plainText() const {
  std::string out = scale < 0 ? rounded(0, Rounding::Down).digits : digits;
  const size_t places = std::max<int64_t>(scale, 0);
  if (out.size() <= places) out.insert(0, places + 1 - out.size(), '0');
  if (places > 0) out.insert(out.size() - places, 1, '.');
  return negative ? '-' + out : out;
}

std::string Decimal::text() const {
  const std::string_view shown = digits.empty() ? "0" : std::string_view(digits);
  const int64_t power = std::ssize(shown) - 1 - scale;
  if (scale >= 0 && power >= -6) return plainText();
  return fmt::format("{}{}{}{}E{:+}", negative ? "-" : "", shown[0], shown.size() > 1 ? "." : "", shown.substr(1),
                     power);
}

int64_t Decimal::lowBits() const {
  if (scale <= -64) return 0;
  uint64_t bits = 0;
  for (int64_t i = 0; i <= exponent(); ++i) bits = bits * 10 + (i < std::ssize(digits) ? digits[i] - '0' : 0);
  return static_cast<int64_t>(negative ? -bits : bits);
}

std::strong_ordering Decimal::compare(const Decimal& other) const {
  if (negative != other.negative) return other.negative <=> negative;
  if (digits.empty() || other.digits.empty()) return digits.size() <=> other.digits.size();
  auto order = exponent() <=> other.exponent();
  if (order == 0) order = withoutTrailingZeros(digits) <=> withoutTrailingZeros(other.digits);
  return negative ? 0 <=> order : order;
}

std::string negateBig(std::string_view a) {
  Decimal number = Decimal::of(a);
  number.negative = !number.negative && !number.digits.empty();
  return number.text();
}

}  // namespace drover
