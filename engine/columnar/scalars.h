// Dates, timestamps and decimals: as the numbers that columnar files hold, and as text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/values/arena.h"
#include "engine/values/value.h"

namespace drover {

// Days since 1970. Also reads 2024/1/31, 31.01.2024, and a timestamp at midnight, but nothing that is ambiguous.
std::optional<int32_t> parseDate(std::string_view text);
std::string_view printDate(int32_t days, Arena& arena);

// Microseconds since 1970. Text without an offset is in UTC.
std::optional<int64_t> parseTimestamp(std::string_view text);
std::optional<int64_t> timestampOf(Value textOrDateTime);
std::string_view printTimestamp(int64_t micros, Arena& arena);
std::string_view timestampAsDateTime(int64_t micros, Arena& arena);

// A decimal's digits, without its point. It is packed because arenas do not align to 16 bytes.
struct [[gnu::packed]] Unscaled {
  __int128_t digits = 0;

  Unscaled(__int128_t value = 0) : digits(value) {}
  operator __int128_t() const { return digits; }
};

// Nothing if it has too many digits before the point or, unless it `rounds`, after it.
std::optional<__int128_t> parseDecimal(std::string_view text, int precision, int scale, bool rounds);
std::string_view printDecimal(__int128_t unscaled, int scale, Arena& arena);  // as a bigdecimal is held

}  // namespace drover
