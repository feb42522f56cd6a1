#include "engine/values/big_number.h"

#include <boost/multiprecision/cpp_int.hpp>

#include "engine/values/number_text.h"

namespace drover {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr int64_t kSmallDigits = std::numeric_limits<int64_t>::digits10;

// The number's digits at a scale that is no smaller than its own.
Integer unscaled(const Decimal& number, int64_t scale) {
  if (number.digits.empty()) return 0;
  if (std::ssize(number.digits) + scale - number.scale <= kSmallDigits) {
    int64_t small = number.negative ? -*parseInteger(number.digits) : *parseInteger(number.digits);
    for (int64_t i = number.scale; i < scale; ++i) small *= 10;
    return small;
  }
  const Integer magnitude(number.rounded(scale, Rounding::Down).digits);
  return number.negative ? -magnitude : magnitude;
}

Decimal scaled(const Integer& digits, int64_t scale) {
  if (digits == 0) return {.scale = scale};
  const auto& limbs = digits.backend();
  return {digits < 0, limbs.size() == 1 ? std::to_string(*limbs.limbs()) : abs(digits).str(), scale};
}

}  // namespace

std::string addBig(std::string_view a, std::string_view b) {
  const Decimal x = Decimal::of(a), y = Decimal::of(b);
  const int64_t scale = std::max(x.scale, y.scale);
  return scaled(unscaled(x, scale) + unscaled(y, scale), scale).text();
}

std::string subtractBig(std::string_view a, std::string_view b) { return addBig(a, negateBig(b)); }

std::string multiplyBig(std::string_view a, std::string_view b) {
  const Decimal x = Decimal::of(a), y = Decimal::of(b);
  return scaled(unscaled(x, x.scale) * unscaled(y, y.scale), x.scale + y.scale).text();
}

Decimal divideBig(const Decimal& a, const Decimal& b, int64_t places, Rounding rounding) {
  // One more place, and a last digit that says whether anything remains, decide every kind of rounding.
  const int64_t scale = std::max(a.scale, b.scale + places + 1);
  Integer quotient, remainder;
  divide_qr(abs(unscaled(a, scale)), abs(unscaled(b, scale - places - 1)), quotient, remainder);
  const Integer magnitude = quotient * 10 + (remainder == 0 ? 0 : 1);
  return scaled(a.negative == b.negative ? magnitude : -magnitude, places + 2).rounded(places, rounding);
}

Decimal divideBigToPrecision(const Decimal& a, const Decimal& b, int64_t digits) {
  const int64_t preferredScale = a.scale - b.scale;
  if (a.digits.empty()) return {.scale = preferredScale};
  int64_t places = digits - (a.exponent() - b.exponent());
  Decimal quotient = divideBig(a, b, places, Rounding::HalfEven);
  while (std::ssize(quotient.digits) > digits) quotient = divideBig(a, b, --places, Rounding::HalfEven);
  for (; quotient.scale > preferredScale && quotient.digits.back() == '0'; --quotient.scale) quotient.digits.pop_back();
  return quotient;
}

}  // namespace drover
