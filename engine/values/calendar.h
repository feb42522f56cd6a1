// The proleptic Gregorian calendar, and ISO 8601 text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/values/arena.h"
#include "engine/values/datetime.h"

namespace drover {

constexpr int64_t kSecondMillis = 1000, kMinuteMillis = 60 * kSecondMillis, kHourMillis = 60 * kMinuteMillis,
                  kDayMillis = 24 * kHourMillis, kWeekMillis = 7 * kDayMillis;
constexpr int64_t kFurthestYear = 292'000'000;  // either way; milliseconds overflow soon after

// For a positive divisor.
constexpr int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0); }
constexpr int64_t floorModulo(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

int daysInMonth(int64_t year, int month);

constexpr std::string_view kMonthNames[] = {"January", "February", "March",     "April",   "May",      "June",
                                            "July",    "August",   "September", "October", "November", "December"};

// "Days" are counted from 1970-01-01.
struct CivilDate {
  int64_t year = 1970;
  int month = 1;
  int day = 1;

  static CivilDate ofDays(int64_t days) {
    const int64_t count = days + kDaysBefore1970;
    const int64_t era = count >> 29 == 0 ? 0 : floorDivide(count, kEraDays);  // what is left must fit 32 bits
    const uint32_t quarters = 4 * static_cast<uint32_t>(count - era * kEraDays) + 3;
    const uint32_t century = quarters / kEraDays, quartersInCentury = quarters % kEraDays | 3;
    const uint32_t dayOfYear = quartersInCentury % 1461 / 4, isNextYear = dayOfYear >= 306;
    const uint32_t months = 2141 * dayOfYear + 197'913;  // with sixteen bits of fraction
    return {era * 400 + (100 * century + quartersInCentury / 1461 + isNextYear),
            static_cast<int>((months >> 16) - 12 * isNextYear), static_cast<int>((months & 0xFFFF) / 2141 + 1)};
  }

  int64_t days() const {
    const int64_t isEarly = month <= 2, marchYear = year - isEarly;
    const int64_t era = marchYear >> 20 == 0 ? 0 : floorDivide(marchYear, 400);
    const auto years = static_cast<uint32_t>(marchYear - era * 400);
    const int64_t dayOfYear = ((979 * (month + 12 * isEarly) - 2919) >> 5) + day - 1;
    return era * kEraDays + (years * 1461 / 4 - years / 100 + years / 400) + dayOfYear - kDaysBefore1970;
  }

  bool exists() const {
    return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= daysInMonth(year, month));
  }

 private:
  // Years are reckoned from March, so that the leap day comes last, in eras of 400 years from the year 0.
  static constexpr uint32_t kEraDays = 146'097, kDaysBefore1970 = 719'468;
};

struct WeekDate {
  int64_t year;
  int week;
  int day;  // Monday is 1

  static WeekDate ofDays(int64_t days) {
    const int day = floorModulo(days + 3, 7) + 1;
    const int64_t thursday = days + 4 - day, year = CivilDate::ofDays(thursday).year;
    return {year, static_cast<int>(static_cast<uint32_t>(thursday - CivilDate{year}.days()) / 7 + 1), day};
  }

  int64_t days() const;
};

// What clocks in a datetime's zone show.
struct WallTime {
  explicit WallTime(const DateTime& time) : offset(time.zone.offsetAt(time.millis)) {
    const auto local = static_cast<int64_t>(static_cast<uint64_t>(time.millis) + offset);
    days = floorDivide(local, kDayMillis);
    millisOfDay = floorModulo(local, kDayMillis);
  }

  CivilDate date() const { return CivilDate::ofDays(days); }
  int hour() const { return millisOfDay / kHourMillis; }
  int minute() const { return millisOfDay / kMinuteMillis % 60; }
  int second() const { return millisOfDay / kSecondMillis % 60; }
  int millisecond() const { return millisOfDay % kSecondMillis; }
  int64_t local() const { return days * kDayMillis + millisOfDay; }

  int32_t offset;
  int64_t days;
  int32_t millisOfDay;
};

// A calendar, week or ordinal date, as short as a year, then maybe a time after 'T' or a space, and an offset. The
// value keeps that offset; text without one is in `zone`.
std::optional<DateTime> parseIsoDateTime(std::string_view text, const Zone& zone);
void printIsoDateTime(const DateTime& time, TextBuilder& out);  // 2021-03-07T14:05:09.045Z

// "Z", "+05", "+0530" or "+05:30", maybe with seconds, as milliseconds. It is taken from the front of `text`.
std::optional<int32_t> takeOffset(std::string_view& text);
constexpr size_t kLongestOffset = 9;
char* printOffset(char* out, int32_t offset, bool withColons);  // returns the end of what it wrote
void printOffset(int32_t offset, bool withColons, TextBuilder& out);

inline char* putTwoDigits(char* at, unsigned value) {
  at[0] = static_cast<char>('0' + value / 10);
  at[1] = static_cast<char>('0' + value % 10);
  return at + 2;
}

// At least `width` digits, after a minus sign if there is one.
void printPadded(int64_t value, size_t width, TextBuilder& out);

}  // namespace drover
