#include "engine/columnar/scalars.h"

#include <fmt/format.h>

#include "engine/values/big_number.h"
#include "engine/values/calendar.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr int64_t kSecondMicros = 1'000'000, kDayMicros = kDayMillis * 1000;

// Takes from `fewest` to `most` digits from the front; -1 if there are too few.
int takeNumber(std::string_view& text, size_t fewest, size_t most) {
  int number = 0;
  size_t count = 0;
  for (; count < std::min(most, text.size()) && isDigit(text[count]); ++count) number = 10 * number + text[count] - '0';
  text.remove_prefix(count);
  return count < fewest ? -1 : number;
}

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<int32_t> takeDate(std::string_view& text) {
  if (text.size() < 8) return std::nullopt;
  const bool yearFirst = isDigit(text[1]) && isDigit(text[2]);
  const bool beforeYearZero = yearFirst && take(text, '-');
  const int first = yearFirst ? takeNumber(text, 4, 7) : takeNumber(text, 1, 2);
  const char mark = text.empty() ? '\0' : text[0];
  if (first < 0 || (mark != '.' && !(yearFirst && (mark == '-' || mark == '/')))) return std::nullopt;
  text.remove_prefix(1);
  const int month = takeNumber(text, 1, 2);
  if (!take(text, mark)) return std::nullopt;
  const int last = yearFirst ? takeNumber(text, 1, 2) : takeNumber(text, 4, 4);
  const int year = !yearFirst ? last : beforeYearZero ? -first : first, day = yearFirst ? last : first;
  if (last < 0 || month < 1 || month > 12 || day < 1 || (day > 28 && day > daysInMonth(year, month)))
    return std::nullopt;
  const int64_t days = CivilDate{year, month, day}.days();
  return std::in_range<int32_t>(days) ? std::optional<int32_t>(days) : std::nullopt;
}

// What follows a date, as microseconds from that day's start in UTC.
std::optional<int64_t> parseTime(std::string_view text) {
  if (text.empty()) return 0;
  if (!take(text, ' ') && !take(text, 'T')) return std::nullopt;
  const int hour = takeNumber(text, 1, 2);
  const int minute = take(text, ':') ? takeNumber(text, 2, 2) : 0;
  const int second = take(text, ':') ? takeNumber(text, 2, 2) : 0;
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) return std::nullopt;
  int64_t micros = ((hour * 60 + minute) * 60 + second) * kSecondMicros;
  if (take(text, '.')) {
    for (int64_t unit = kSecondMicros / 10; !text.empty() && isDigit(text[0]); unit /= 10, text.remove_prefix(1)) {
      micros += unit * (text[0] - '0');
    }
  }
  text = trimmed(text);
  if (text.empty() || text == "UTC") return micros;
  const auto offset = takeOffset(text);
  return offset && text.empty() ? std::optional(micros - int64_t{*offset} * 1000) : std::nullopt;
}

char* putDigits(char* out, int64_t number, int count) {
  for (int i = count - 1; i >= 0; --i, number /= 10) out[i] = static_cast<char>('0' + number % 10);
  return out + count;
}

char* putDate(char* out, int64_t days) {
  const auto [year, month, day] = CivilDate::ofDays(days);
  out = year >= 0 && year <= 9999 ? putDigits(out, year, 4) : fmt::format_to(out, "{:05}", year);
  *out++ = '-';
  out = putDigits(out, month, 2);
  *out++ = '-';
  return putDigits(out, day, 2);
}

__int128_t powerOfTen(int exponent) {
  __int128_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

// Digits with at most `scale` of them after a point, and at most 18 in all.
std::optional<int64_t> parseShortDecimal(std::string_view text, int scale) {
  const bool negative = take(text, '-');
  if (text.empty() || text.size() + scale > 18 || text == ".") return std::nullopt;
  int64_t digits = 0;
  int places = -1;
  for (const char c : text) {
    if (c == '.' && places < 0) {
      places = 0;
    } else if (isDigit(c)) {
      digits = 10 * digits + (c - '0');
      places += places >= 0;
    } else {
      return std::nullopt;
    }
  }
  if (places > scale) return std::nullopt;
  for (places = std::max(places, 0); places < scale; ++places) digits *= 10;
  return negative ? -digits : digits;
}

}  // namespace

std::optional<int32_t> parseDate(std::string_view text) {
  const auto days = takeDate(text);
  return days && parseTime(text) == 0 ? days : std::nullopt;
}

std::string_view printDate(int32_t days, Arena& arena) {
  char* start = arena.allocate(16);
  return {start, putDate(start, days)};
}

std::optional<int64_t> parseTimestamp(std::string_view text) {
  const auto days = takeDate(text);
  const auto time = days ? parseTime(text) : std::nullopt;
  if (!time) return std::nullopt;
  const __int128_t micros = static_cast<__int128_t>(*days) * kDayMicros + *time;
  return micros == static_cast<int64_t>(micros) ? std::optional<int64_t>(micros) : std::nullopt;
}

std::optional<int64_t> timestampOf(Value textOrDateTime) {
  if (textOrDateTime.kind() != Kind::DateTime) return parseTimestamp(textOrDateTime.bytes());
  int64_t micros = 0;
  if (__builtin_mul_overflow(DateTime::decode(textOrDateTime.bytes()).millis, 1000, &micros)) return std::nullopt;
  return micros;
}

std::string_view printTimestamp(int64_t micros, Arena& arena) {
  char* const start = arena.allocate(32);
  char* at = putDate(start, floorDivide(micros, kDayMicros));
  const int64_t ofDay = floorModulo(micros, kDayMicros), seconds = ofDay / kSecondMicros;
  *at++ = ' ';
  at = putDigits(at, seconds / 3600, 2);
  *at++ = ':';
  at = putDigits(at, seconds / 60 % 60, 2);
  *at++ = ':';
  at = putDigits(at, seconds % 60, 2);
  if (const int64_t fraction = ofDay % kSecondMicros; fraction != 0) {
    *at++ = '.';
    at = putDigits(at, fraction, 6);
    while (at[-1] == '0') --at;
  }
  return {start, at};
}

std::string_view timestampAsDateTime(int64_t micros, Arena& arena) {
  return DateTime{floorDivide(micros, 1000)}.encode(arena);
}

std::optional<__int128_t> parseDecimal(std::string_view text, int precision, int scale, bool rounds) {
  if (const auto digits = parseShortDecimal(text, scale)) {
    return precision >= 18 || std::abs(*digits) < powerOfTen(precision) ? std::optional<__int128_t>(*digits)
                                                                        : std::nullopt;
  }
  const auto exact = Decimal::parse(text);
  if (!exact) return std::nullopt;
  if (exact->digits.empty()) return 0;
  if (exact->exponent() >= precision - scale) return std::nullopt;
  if (exact->exponent() < -scale - 1) return rounds ? std::optional<__int128_t>(0) : std::nullopt;
  const Decimal rounded = exact->rounded(scale, Rounding::HalfUp);
  if (std::ssize(rounded.digits) > precision || (!rounds && rounded.compare(*exact) != 0)) return std::nullopt;
  __int128_t unscaled = 0;
  for (const char digit : rounded.digits) unscaled = 10 * unscaled + (digit - '0');
  return rounded.negative ? -unscaled : unscaled;
}

std::string_view printDecimal(__int128_t unscaled, int scale, Arena& arena) {
  char buffer[48];
  char* const end = std::end(buffer);
  char* at = end;
  __uint128_t magnitude = unscaled < 0 ? -static_cast<__uint128_t>(unscaled) : unscaled;
  for (; magnitude > UINT64_MAX; magnitude /= 10) *--at = static_cast<char>('0' + magnitude % 10);
  for (uint64_t low = magnitude; low > 0; low /= 10) *--at = static_cast<char>('0' + low % 10);
  if (end - at <= scale) return arena.copy(Decimal{unscaled < 0, std::string(at, end), scale}.text());
  char* const start = arena.allocate(end - at + 2);
  char* out = start;
  if (unscaled < 0) *out++ = '-';
  out = std::copy(at, end - scale, out);
  if (scale > 0) *out++ = '.';
  return {start, std::copy(end - scale, end, out)};
}

}  // namespace drover
