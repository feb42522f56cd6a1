#include "views/calendar.h"

#include <fmt/format.h>

#include <charconv>
#include <ctime>

#include "system/ascii.h"

namespace drover {
namespace {

using namespace std::chrono;
using enum ParameterType;

constexpr int64_t kHour = 3600, kDay = 24 * kHour;

int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

year_month_day civil(Ordinal day) { return sys_days(days(day)); }

Ordinal firstDayOf(Ordinal months) {
  const int64_t years = floorDivide(months, 12);
  return sys_days(year(years) / month(months - years * 12 + 1) / 1).time_since_epoch().count();
}

Ordinal monthOf(Ordinal day) {
  const auto date = civil(day);
  return int{date.year()} * int64_t{12} + unsigned{date.month()} - 1;
}

// -1 unless they are all digits.
int digitsAt(std::string_view text, size_t at, size_t count) {
  int value = 0;
  for (const char c : text.substr(at, count)) {
    if (!isDigit(c)) return -1;
    value = value * 10 + (c - '0');
  }
  return value;
}

void appendDigits(std::string& out, int64_t value, int count) {
  out.append(count, '0');
  for (auto digit = out.rbegin(); count-- > 0; ++digit, value /= 10) *digit = static_cast<char>('0' + value % 10);
}

std::optional<int64_t> parseInteger(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string formatSeconds(int64_t seconds, const std::string& format) {
  const time_t instant = seconds;
  tm parts{};
  ::gmtime_r(&instant, &parts);
  std::string out(format.size() * 16 + 16, '\0');
  out.resize(::strftime(out.data(), out.size(), format.c_str(), &parts));
  return out;
}

}  // namespace

std::string_view nameOf(ParameterType type) {
  constexpr std::string_view kNames[] = {"string", "int", "hour", "date", "month"};
  return kNames[static_cast<size_t>(type)];
}

std::optional<Ordinal> parseOrdinal(ParameterType type, std::string_view text) {
  if (!isPeriod(type)) return type == Int ? parseInteger(text) : std::nullopt;
  if (text.size() != (type == Month ? 7 : type == Date ? 10 : 13) || text[4] != '-') return std::nullopt;
  const int y = digitsAt(text, 0, 4), m = digitsAt(text, 5, 2);
  if (y < 1 || m < 1 || m > 12) return std::nullopt;
  if (type == Month) return y * 12 + m - 1;

  const int d = digitsAt(text, 8, 2);
  const year_month_day date = year(y) / m / std::max(d, 0);
  if (text[7] != '-' || !date.ok()) return std::nullopt;
  const Ordinal day = sys_days(date).time_since_epoch().count();
  if (type == Date) return day;

  const int h = digitsAt(text, 11, 2);
  if (text[10] != 'T' || h < 0 || h > 23) return std::nullopt;
  return day * 24 + h;
}

std::string ordinalText(ParameterType type, Ordinal value) {
  if (!isPeriod(type)) return std::to_string(value);
  const Ordinal day = type == Month ? firstDayOf(value) : type == Hour ? floorDivide(value, 24) : value;
  const auto date = civil(day);
  std::string out;
  appendDigits(out, std::max(int{date.year()}, 0), 4);
  appendDigits(out += '-', unsigned{date.month()}, 2);
  if (type != Month) appendDigits(out += '-', unsigned{date.day()}, 2);
  if (type == Hour) appendDigits(out += 'T', value - day * 24, 2);
  return out;
}

std::string formatPeriod(ParameterType type, Ordinal value, const std::string& format) {
  return formatSeconds(Calendar().endOf(type, value - 1), format);
}

std::optional<Calendar> Calendar::inZone(std::string_view name) {
  Calendar calendar;
  try {
    if (name != "UTC") calendar.zone_ = locate_zone(name);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  return calendar;
}

int64_t Calendar::startOfDay(Ordinal day) const {
  if (!zone_) return day * kDay;
  return zone_->to_sys(local_seconds(seconds(day * kDay)), choose::earliest).time_since_epoch().count();
}

Ordinal Calendar::dayAt(int64_t instant) const {
  return floorDivide(instant + (zone_ ? zone_->get_info(sys_seconds(seconds(instant))).offset.count() : 0), kDay);
}

OrdinalRange Calendar::convert(ParameterType from, Ordinal value, ParameterType to) const {
  if (from == to) return {value, value};
  OrdinalRange days{value, value};
  if (from == Hour) days.first = days.last = dayAt(value * kHour);
  if (from == Month) days = {firstDayOf(value), firstDayOf(value + 1) - 1};
  if (to == Month) return {monthOf(days.first), monthOf(days.last)};
  if (to == Date) return days;
  // An hour belongs to the day that it starts in.
  const auto firstHour = [&](Ordinal day) { return floorDivide(startOfDay(day) + kHour - 1, kHour); };
  return {firstHour(days.first), firstHour(days.last + 1) - 1};
}

std::optional<OrdinalRange> Calendar::resolve(ParameterType type, std::string_view text, int64_t now) const {
  if (const auto value = parseOrdinal(type, text)) return OrdinalRange{*value, *value};
  if (!isPeriod(type)) return std::nullopt;
  for (const auto longer : {Date, Month}) {
    if (const auto value = parseOrdinal(longer, text); value && longer > type) return convert(longer, *value, type);
  }

  constexpr int64_t kLongestShift = 500'000;
  const auto word = text.substr(0, text.find_first_of("+-"));
  const auto shift = word == text ? 0 : parseInteger(text.substr(word.size()));
  if (!shift || *shift > kLongestShift || *shift < -kLongestShift) return std::nullopt;
  if (word == "today" || word == "yesterday") return convert(Date, dayAt(now) - (word != "today") + *shift, type);
  if (word != "now") return std::nullopt;
  const Ordinal value = convert(Hour, floorDivide(now, kHour), type).first + *shift;
  return OrdinalRange{value, value};
}

int64_t Calendar::endOf(ParameterType type, Ordinal value) const {
  return type == Hour ? (value + 1) * kHour : startOfDay(convert(type, value, Date).last + 1);
}

int64_t nowInMillis() { return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count(); }

std::string instantText(int64_t millis) { return formatSeconds(floorDivide(millis, 1000), "%Y-%m-%dT%H:%M:%SZ"); }

}  // namespace drover
