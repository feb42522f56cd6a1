// Arithmetic on datetimes in calendar units.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/values/calendar.h"

namespace drover {

// An ISO 8601 period such as P1Y2M3DT4H. Each field has its own sign.
struct Period {
  explicit Period(std::string_view text);  // fails the call if malformed

  // Field by field, the largest first. `sign` is 1 or -1.
  DateTime addTo(DateTime time, int sign) const;

  int64_t years = 0, months = 0, days = 0, millis = 0;
};

// A unit in which two datetimes are apart: of a fixed length, or a number of calendar months.
struct TimeUnit {
  std::string_view name;
  int64_t millis = 0;
  int64_t months = 0;

  int64_t between(const DateTime& end, const DateTime& start) const;  // whole units, toward zero
};

constexpr TimeUnit kTimeUnits[] = {{"Years", 0, 12},           {"Months", 0, 1},       {"Weeks", kWeekMillis},
                                   {"Days", kDayMillis},       {"Hours", kHourMillis}, {"Minutes", kMinuteMillis},
                                   {"Seconds", kSecondMillis}, {"MilliSeconds", 1}};

// Fails the call for text that is no ISO 8601 datetime.
DateTime requireIsoDateTime(std::string_view text, const Zone& zone);

}  // namespace drover
