#include "engine/values/calendar.h"

#include <array>

#include "engine/values/date_layout.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

bool take(std::string_view& text, char wanted) {
  if (text.empty() || upperAscii(text[0]) != wanted) return false;
  text.remove_prefix(1);
  return true;
}

size_t leadingDigits(std::string_view text) {
  size_t count = 0;
  while (count < text.size() && isDigit(text[count])) ++count;
  return count;
}

// One to `most` digits; -1 if there are none.
int64_t takeNumber(std::string_view& text, size_t most) {
  int64_t value = 0;
  size_t count = 0;
  for (; count < most && count < text.size() && isDigit(text[count]); ++count) value = value * 10 + (text[count] - '0');
  text.remove_prefix(count);
  return count == 0 ? -1 : value;
}

// Takes a separator only where a digit follows it.
bool takeSeparator(std::string_view& text, char separator) {
  return text.size() > 1 && isDigit(text[1]) && take(text, separator);
}

std::optional<int64_t> takeDate(std::string_view& text) {
  const bool negative = take(text, '-');
  if (!negative) take(text, '+');
  int64_t year = takeNumber(text, 9);
  if (year < 0 || year > kFurthestYear) return {};
  if (negative) year = -year;
  if (text.starts_with("-W") || text.starts_with("-w")) {
    text.remove_prefix(2);
    WeekDate date{year, static_cast<int>(takeNumber(text, 2)), 1};
    if (takeSeparator(text, '-')) date.day = takeNumber(text, 1);
    const WeekDate actual = WeekDate::ofDays(date.days());
    return actual.year == year && actual.week == date.week ? std::optional(date.days()) : std::nullopt;
  }
  CivilDate date{year};
  if (!takeSeparator(text, '-')) return date.days();
  if (leadingDigits(text) == 3) {
    const int64_t days = date.days() + takeNumber(text, 3) - 1;
    return CivilDate::ofDays(days).year == year ? std::optional(days) : std::nullopt;
  }
  date.month = takeNumber(text, 2);
  if (takeSeparator(text, '-')) date.day = takeNumber(text, 2);
  return date.exists() ? std::optional(date.days()) : std::nullopt;
}

std::optional<int64_t> takeTime(std::string_view& text) {
  int64_t millis = 0, unit = kDayMillis;
  for (const int64_t next : {kHourMillis, kMinuteMillis, kSecondMillis}) {
    if (next == kHourMillis ? leadingDigits(text) == 0 : !takeSeparator(text, ':')) break;
    const int64_t part = takeNumber(text, 2) * next;
    if (part >= unit) return {};
    millis += part;
    unit = next;
  }
  if (unit != kDayMillis && (takeSeparator(text, '.') || takeSeparator(text, ','))) {
    const size_t digits = leadingDigits(text);
    int64_t tenths = 0, weight = unit * 10;
    for (const char digit : text.substr(0, digits)) tenths += (digit - '0') * (weight /= 10);
    text.remove_prefix(digits);
    millis += tenths / 10;
  }
  return millis;
}

constexpr DateLayout kIsoDate = DateLayout::of("yyyy-MM-dd"), kIsoSeconds = DateLayout::of("yyyy-MM-ddTHH:mm:ss"),
                     kSpacedSeconds = DateLayout::of("yyyy-MM-dd HH:mm:ss"),
                     kIsoMillis = DateLayout::of("yyyy-MM-ddTHH:mm:ss.SSS");

std::optional<DateTime> parseUsualSpelling(std::string_view text, const Zone& zone) {
  const bool isUtc = text.size() > 11 && text.back() == 'Z';
  text.remove_suffix(isUtc);
  const auto local = (text.size() <= 10  ? kIsoDate
                      : text.size() > 19 ? kIsoMillis
                      : text[10] == 'T'  ? kIsoSeconds
                                         : kSpacedSeconds)
                         .parse(text);
  const auto instant = local && !isUtc ? zone.instantOf(*local) : local;
  return instant ? std::optional(DateTime{*instant, isUtc ? Zone() : zone}) : std::nullopt;
}

}  // namespace

int64_t WeekDate::days() const {
  const int64_t inFirstWeek = CivilDate{year, 1, 4}.days();
  return inFirstWeek - floorModulo(inFirstWeek + 3, 7) + 7 * (week - 1) + day - 1;
}

int daysInMonth(int64_t year, int month) {
  if (month != 2) return 30 + (month + month / 8) % 2;
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
}

std::optional<int32_t> takeOffset(std::string_view& text) {
  if (take(text, 'Z')) return 0;
  const bool negative = take(text, '-');
  if ((!negative && !take(text, '+')) || leadingDigits(text) < 2) return {};
  int64_t offset = takeNumber(text, 2) * kHourMillis;
  const bool withColons = text.starts_with(':');
  for (const int64_t unit : {kMinuteMillis, kSecondMillis}) {
    if (withColons ? !takeSeparator(text, ':') : leadingDigits(text) == 0) break;
    if (leadingDigits(text) < 2 || text[0] > '5') return {};
    offset += takeNumber(text, 2) * unit;
  }
  return offset < kDayMillis ? std::optional<int32_t>(negative ? -offset : offset) : std::nullopt;
}

std::optional<DateTime> parseIsoDateTime(std::string_view text, const Zone& zone) {
  if (const auto time = parseUsualSpelling(text, zone)) return time;
  const auto days = text.starts_with('T') ? 0 : takeDate(text);
  if (!days) return {};
  int64_t local = *days * kDayMillis;
  if (take(text, 'T') || take(text, ' ')) {
    const auto millis = takeTime(text);
    if (!millis) return {};
    local += *millis;
    if (!text.empty()) {
      const auto offset = takeOffset(text);
      if (!offset || !text.empty()) return {};
      return DateTime{local - *offset, Zone::fixed(*offset)};
    }
  }
  const auto instant = text.empty() ? zone.instantOf(local) : std::nullopt;
  return instant ? std::optional(DateTime{*instant, zone}) : std::nullopt;
}

void printPadded(int64_t value, size_t width, TextBuilder& out) {
  if (width == 2 && value >= 0 && value < 100) {
    putTwoDigits(out.reserve(2), value);
    return out.advance(2);
  }
  std::array<char, kLongestNumber> text;
  const std::string_view digits(text.data() + (value < 0), printNumber(text.data(), value));
  if (value < 0) out.append('-');
  for (size_t i = digits.size(); i < width; ++i) out.append('0');
  out.append(digits);
}

char* printOffset(char* out, int32_t offset, bool withColons) {
  const int32_t seconds = std::abs(offset) / kSecondMillis;
  *out++ = offset < 0 ? '-' : '+';
  out = putTwoDigits(out, seconds / 3600);
  if (withColons) *out++ = ':';
  out = putTwoDigits(out, seconds / 60 % 60);
  if (!withColons || seconds % 60 == 0) return out;
  *out++ = ':';
  return putTwoDigits(out, seconds % 60);
}

void printOffset(int32_t offset, bool withColons, TextBuilder& out) {
  char* at = out.reserve(kLongestOffset);
  out.advance(printOffset(at, offset, withColons) - at);
}

void printIsoDateTime(const DateTime& time, TextBuilder& out) {
  WallTime wall(time);
  if (!kIsoMillis.print(wall, out)) {
    static constexpr DateLayout kAfterYear = DateLayout::of("-MM-ddTHH:mm:ss.SSS");
    const CivilDate date = wall.date();
    printPadded(date.year, 4, out);
    wall.days = CivilDate{2000, date.month, date.day}.days();
    kAfterYear.print(wall, out);
  }
  if (wall.offset == 0) return out.append('Z');
  printOffset(wall.offset, true, out);
}

}  // namespace drover
