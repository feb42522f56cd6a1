// Pig's datetime: an instant, and the zone that it is shown in.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/values/arena.h"

namespace drover {

class Zone {
 public:
  Zone() = default;                                         // UTC
  static std::optional<Zone> parse(std::string_view name);  // "UTC", "+05:30", "Europe/Berlin"
  static Zone local();                                      // the machine's, or that of TZ
  static Zone fixed(int32_t offset);                        // in milliseconds

  std::string name() const;
  std::string abbreviationAt(int64_t millis) const;  // "EST", or the offset where there is none
  int32_t offsetAt(int64_t millis) const;            // in milliseconds

  // When clocks here show `local` (milliseconds since 1970): the earlier instant if they do so twice, none if never.
  std::optional<int64_t> instantOf(int64_t local) const;

 private:
  friend struct DateTime;

  const std::chrono::time_zone* named_ = nullptr;
  int32_t offset_ = 0;
};

// Held as the instant, big-endian with its sign bit flipped, and then the zone's name: nothing for UTC. The bytes
// mean the same on every machine.
struct DateTime {
  int64_t millis = 0;  // since 1970
  Zone zone;

  static DateTime decode(std::string_view bytes);
  std::string_view encode(Arena& arena) const;
};

}  // namespace drover
