// The values that parameters take. All but strings are counted, so that they can be shifted and put in ranges.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace drover {

enum class ParameterType : uint8_t { String, Int, Hour, Date, Month };  // the periods from short to long

inline bool isPeriod(ParameterType type) { return type >= ParameterType::Hour; }
std::string_view nameOf(ParameterType type);

// An int itself; hours (in UTC) and days since 1970; months since the year 0.
using Ordinal = int64_t;

struct OrdinalRange {
  Ordinal first = 0;
  Ordinal last = 0;
};

std::optional<Ordinal> parseOrdinal(ParameterType type, std::string_view text);
std::string ordinalText(ParameterType type, Ordinal value);
std::string formatPeriod(ParameterType type, Ordinal value, const std::string& format);  // as strftime does

// Relates hours to the days and months of one time zone.
class Calendar {
 public:
  Calendar() = default;  // UTC
  static std::optional<Calendar> inZone(std::string_view name);

  // The periods of type `to` that make up `value`, or the one that holds it.
  OrdinalRange convert(ParameterType from, Ordinal value, ParameterType to) const;

  // Reads a value, a longer period, or `today`, `yesterday` or `now` with a shift such as `-7`. `now` is in seconds.
  std::optional<OrdinalRange> resolve(ParameterType type, std::string_view text, int64_t now) const;

  int64_t endOf(ParameterType type, Ordinal value) const;  // in seconds since 1970

 private:
  int64_t startOfDay(Ordinal day) const;
  Ordinal dayAt(int64_t seconds) const;

  const std::chrono::time_zone* zone_ = nullptr;
};

int64_t nowInMillis();
std::string instantText(int64_t millis);  // 2024-01-31T07:00:00Z

}  // namespace drover
