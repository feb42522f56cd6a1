#include "engine/values/print.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/values/calendar.h"

namespace drover {
namespace {

constexpr uint64_t kZeros = 0x3030303030303030;
constexpr uint64_t kEightDigits = 100'000'000;

char* put(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

// The eight digits of a number below kEightDigits, a byte each, the first in the lowest byte.
inline uint64_t spreadDigits(uint64_t value) {
  const uint64_t fours = value / 10000 | value % 10000 << 32;
  const uint64_t highTwos = (fours * 10486 >> 20) & 0x0000007F0000007F;
  const uint64_t twos = highTwos | (fours - 100 * highTwos) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - 10 * tens) << 8;
}

char* putDigits(char* out, uint64_t digits, size_t count) {
  digits |= kZeros;
  std::memcpy(out, &digits, 8);
  return out + count;
}

inline char* putFewDigits(char* out, uint64_t value) {
  const uint64_t digits = spreadDigits(value);
  const unsigned leadingZeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  return putDigits(out, digits >> (8 * leadingZeros), 8 - leadingZeros);
}

// Java 8, on which Pig runs, prints a whole number that fits a long with more digits than it needs: it only rounds away
// those below a quarter of the number's last bit.
template <class Real>
char* printWholeAsJava8(char* out, Real magnitude) {
  const int spareBits = std::max(std::ilogb(magnitude) - std::numeric_limits<Real>::digits - 1, 0);
  int64_t unit = 1;
  int power = 0;
  for (; unit * 10 <= int64_t{1} << spareBits; unit *= 10) ++power;
  char* end = printNumber(out + 1, (static_cast<int64_t>(magnitude) + unit / 2) / unit);
  power += end - out - 2;
  out[0] = std::exchange(out[1], '.');
  while (end > out + 3 && end[-1] == '0') --end;
  *end = 'E';
  return std::to_chars(end + 1, end + 3, power).ptr;
}

template <class Real>
char* printScientific(char* out, Real magnitude) {
  if (magnitude >= 1 && magnitude < Real(0x1p63) && magnitude == static_cast<Real>(static_cast<int64_t>(magnitude)))
    return printWholeAsJava8(out, magnitude);
  char* limit = out + kLongestNumber - 1;
  char* end = std::to_chars(out, limit, magnitude, std::chars_format::scientific).ptr;
  // Java prints at least two digits, and takes the nearest two: 4.9E-324.
  if (out[1] != '.') end = std::to_chars(out, limit, magnitude, std::chars_format::scientific, 1).ptr;
  char* letter = std::find(out, end, 'e');
  int power = 0;
  std::from_chars(letter + 1 + (letter[1] == '+'), end, power);
  *letter = 'E';
  return std::to_chars(letter + 1, limit, power).ptr;
}

constexpr auto kWholePowersOfTen = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// The shortest fraction that reads back as the number, as nineteen places. The number is from 0.001 up to 10^7, where
// 128 bits hold it exactly in units of a decimal place. That place is chosen so that the values which read back span
// one to ten units: a multiple of ten among them is the shortest, and without one the nearest unit is.
template <class Real>
uint64_t shortestFraction(Real magnitude) {
  using Bits = std::conditional_t<std::is_same_v<Real, float>, uint32_t, uint64_t>;
  using Wide = unsigned __int128;
  constexpr int kStored = std::numeric_limits<Real>::digits - 1, kBias = std::numeric_limits<Real>::max_exponent - 1;
  const auto bits = std::bit_cast<Bits>(magnitude);
  const int fractionBits = kStored + kBias - static_cast<int>(bits >> kStored);
  const int places = (fractionBits * 78914 + (1 << 18) - 1) >> 18;  // 78914 / 2^18 is log10(2)
  const uint64_t significand = bits % (Bits{1} << kStored) | Bits{1} << kStored, unit = kWholePowersOfTen[places];
  // In halves of the last bit, so that the neighbours' midpoints are `unit` away.
  const int shift = (fractionBits + 1) & 63;
  const Wide exact = Wide{significand % (uint64_t{1} << fractionBits) * 2} * unit;
  const uint64_t tens = static_cast<uint64_t>((exact + unit) >> shift) / 10 * 10;
  const auto nearest =
      static_cast<uint64_t>((exact + (uint64_t{1} << fractionBits) - 1 + (exact >> shift & 1)) >> shift);
  return ((Wide{tens} << shift) + unit > exact ? tens : nearest) * kWholePowersOfTen[19 - places];
}

// Nineteen places, without the zeros at their end.
char* putFraction(char* out, uint64_t fraction) {
  const auto putLast = [](char* at, uint64_t eight) {
    const uint64_t digits = spreadDigits(eight);
    return putDigits(at, digits, 8 - std::countl_zero(digits | 1) / 8);
  };
  const uint64_t first = fraction / (1000 * kEightDigits), rest = fraction % (1000 * kEightDigits);
  if (rest == 0) return putLast(out, first);
  out = putDigits(out, spreadDigits(first), 8);
  if (rest % 1000 == 0) return putLast(out, rest / 1000);
  return putLast(putDigits(out, spreadDigits(rest / 1000), 8), rest % 1000 * 100'000);
}

template <class Real>
char* printReal(char* out, Real value) {
  if (std::isnan(value)) return put(out, "NaN");
  *out = '-';
  out += std::signbit(value);
  const Real magnitude = std::abs(value);
  if (std::isinf(magnitude)) return put(out, "Infinity");
  if (magnitude >= Real(1e7) || (magnitude < Real(1e-3) && magnitude != 0)) return printScientific(out, magnitude);
  out = putFewDigits(out, static_cast<int64_t>(magnitude));
  *out = '.';
  return putFraction(out + 1, magnitude == 0 ? 0 : shortestFraction(magnitude));
}

template <class Number>
void appendNumber(Number value, TextBuilder& out) {
  char* at = out.reserve(kLongestNumber);
  out.advance(printNumber(at, value) - at);
}

void printMembers(Value container, char open, char close, TextBuilder& out) {
  out.append(open);
  for (Members members = container.members(); !members.empty();) {
    print(members.next(), out);
    if (container.kind() == Kind::Map) {
      out.append('#');
      print(members.next(), out);
    }
    if (!members.empty()) out.append(',');
  }
  out.append(close);
}

}  // namespace

char* printNumber(char* out, int64_t value) {
  *out = '-';
  out += value < 0;
  const uint64_t magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
  if (magnitude < kEightDigits) return putFewDigits(out, magnitude);
  const uint64_t high = magnitude / kEightDigits;
  out = high < kEightDigits ? putFewDigits(out, high)
                            : putDigits(putFewDigits(out, high / kEightDigits), spreadDigits(high % kEightDigits), 8);
  return putDigits(out, spreadDigits(magnitude % kEightDigits), 8);
}

char* printNumber(char* out, float value) { return printReal(out, value); }
char* printNumber(char* out, double value) { return printReal(out, value); }

void print(Value value, TextBuilder& out) {
  switch (value.kind()) {
    case Kind::Null: return;
    case Kind::Boolean: return out.append(value.asBoolean() ? "true" : "false");
    case Kind::Int: return appendNumber(int64_t{value.asInt()}, out);
    case Kind::Long: return appendNumber(value.asLong(), out);
    case Kind::Float: return appendNumber(value.asFloat(), out);
    case Kind::Double: return appendNumber(value.asDouble(), out);
    case Kind::DateTime: return printIsoDateTime(DateTime::decode(value.bytes()), out);
    case Kind::Tuple: return printMembers(value, '(', ')', out);
    case Kind::Bag: return printMembers(value, '{', '}', out);
    case Kind::Map: return printMembers(value, '[', ']', out);
    default: return out.append(value.bytes());
  }
}

std::string toText(Value value) {
  Arena arena;
  TextBuilder out(arena);
  print(value, out);
  return std::string(out.view());
}

}  // namespace drover
