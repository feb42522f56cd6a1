#include "engine/functions/support/period.h"

#include <fmt/format.h>

#include "engine/functions/support/date_pattern.h"
#include "engine/functions/table.h"
#include "engine/values/big_number.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

void checkYear(int64_t year) {
  if (std::abs(year) > kFurthestYear) failCall("the datetime is out of range");
}

// The day of the month is kept where the month has it.
int64_t addMonths(int64_t days, int64_t months) {
  CivilDate date = CivilDate::ofDays(days);
  const int64_t month = date.year * 12 + date.month - 1 + months;
  date.year = floorDivide(month, 12);
  date.month = floorModulo(month, 12) + 1;
  date.day = std::min(date.day, daysInMonth(date.year, date.month));
  checkYear(date.year);
  return date.days();
}

void addToDate(DateTime& time, int64_t months, int64_t days) {
  if (months == 0 && days == 0) return;
  const WallTime wall(time);
  days += months == 0 ? wall.days : addMonths(wall.days, months);
  checkYear(days / 365);
  time.millis = resolveLocalTime(days * kDayMillis + wall.millisOfDay, time.zone);
}

int64_t monthsBetween(const WallTime& end, const WallTime& start) {
  if (end.local() < start.local()) return -monthsBetween(start, end);
  const CivilDate last = end.date(), first = start.date();
  const int firstDay = std::min(first.day, daysInMonth(last.year, last.month));
  const bool fallsShort = std::pair(last.day, end.millisOfDay) < std::pair(firstDay, start.millisOfDay);
  return (last.year - first.year) * 12 + last.month - first.month - fallsShort;
}

}  // namespace

Period::Period(std::string_view text) {
  const auto fail = [text] {
    failCall(fmt::format("{} is not an ISO 8601 period", quoteExcerpt(text)),
             "write one such as 'P1Y2M3D', 'PT90M' or 'P-1D'");
  };
  if (text.empty() || upperAscii(text[0]) != 'P') fail();
  std::string_view units = "YMWD";  // those that may still come
  bool inTime = false;
  for (std::string_view rest = text.substr(1); !rest.empty();) {
    const size_t end = rest.find_first_not_of("+-0123456789.,");
    if (end == rest.npos) fail();
    std::string number(rest.substr(0, end));
    const char unit = upperAscii(rest[end]);
    rest.remove_prefix(end + 1);
    if (unit == 'T' && number.empty() && !std::exchange(inTime, true)) {
      units = "HMS";
      continue;
    }
    std::ranges::replace(number, ',', '.');
    const auto amount = Decimal::parse(number);
    if (!units.contains(unit) || !amount || (unit != 'S' && amount->scale > 0) || amount->exponent() > 9) fail();
    units.remove_prefix(units.find(unit) + 1);
    const int64_t count = amount->lowBits();
    if (unit == 'Y') years = count;
    if (unit == 'M' && !inTime) months = count;
    if (unit == 'W' || unit == 'D') days += count * (unit == 'W' ? 7 : 1);
    if (unit == 'S') millis += Decimal{amount->negative, amount->digits, amount->scale - 3}.lowBits();
    if (unit != 'S' && inTime) millis += count * (unit == 'H' ? kHourMillis : kMinuteMillis);
  }
}

DateTime Period::addTo(DateTime time, int sign) const {
  addToDate(time, sign * years * 12, 0);
  addToDate(time, sign * months, sign * days);
  if (__builtin_add_overflow(time.millis, sign * millis, &time.millis)) failCall("the datetime is out of range");
  return time;
}

int64_t TimeUnit::between(const DateTime& end, const DateTime& start) const {
  if (months > 0) return monthsBetween(WallTime({end.millis, start.zone}), WallTime(start)) / months;
  return static_cast<int64_t>(static_cast<uint64_t>(end.millis) - start.millis) / millis;
}

DateTime requireIsoDateTime(std::string_view text, const Zone& zone) {
  const auto time = parseIsoDateTime(text, zone);
  if (!time) failCall(fmt::format("{} is not an ISO 8601 datetime in {}", quoteExcerpt(text), zone.name()));
  return *time;
}

}  // namespace drover
