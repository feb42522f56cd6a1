// Numbers and dates as people and spreadsheets write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/import/import.h"

namespace drover::importing {

bool meansMissing(std::string_view text);  // NULL, n/a, #DIV/0! and the like
bool isBoolean(std::string_view text);

struct Number {
  std::string_view whole;     // digits, and the marks between their groups
  std::string_view fraction;  // digits
  std::string_view exponent;  // from the `e` on; or all of NaN or Infinity
  bool negative = false;
  bool grouped = false;
  bool respelled = false;  // text() differs from what was read
  int wholeDigits = 0;

  bool isInteger() const { return fraction.empty() && exponent.empty(); }
  std::string text() const;  // as tables hold numbers
};

// "1234.5", "1,234.5", "1 234,5", "(12)", "12-". What a number would not keep is none: "007", "+4930123456".
std::optional<Number> readNumber(std::string_view text, char decimalMark);

struct Moment {
  int64_t days = 0;
  std::optional<int32_t> seconds;  // into the day, in UTC if an offset was given
  std::string_view fraction;
  bool dependsOnOrder = false;  // it was written like 31/01/2024
  bool respelled = false;

  std::string text(bool withTime) const;  // "2024-01-31 07:00:00"
};

// "2024-01-31", "2024/01/31", "31.01.2024", "31/01/2024", "31 Jan 2024" or "Jan 31, 2024"; then maybe a time.
std::optional<Moment> readMoment(std::string_view text, DateOrder order);

}  // namespace drover::importing
