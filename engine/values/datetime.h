// Pig's datetime: an instant, and the zone that it is shown in.
#pragma once

#include <bit>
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
  int32_t offsetAt(int64_t millis) const { return named_ == nullptr ? offset_ : namedOffsetAt(millis); }  // in ms

  // When clocks here show `local` (milliseconds since 1970): the earlier instant if they do so twice, none if never.
  std::optional<int64_t> instantOf(int64_t local) const {
    return named_ == nullptr ? local - offset_ : namedInstantOf(local);
  }

 private:
  friend struct DateTime;

  int32_t namedOffsetAt(int64_t millis) const;
  std::optional<int64_t> namedInstantOf(int64_t local) const;

  const std::chrono::time_zone* named_ = nullptr;
  int32_t offset_ = 0;
};

// Held as the instant, big-endian with its sign bit flipped, and then the zone's name: nothing for UTC. The bytes
// mean the same on every machine.
struct DateTime {
  int64_t millis = 0;  // since 1970
  Zone zone;

  static DateTime decode(std::string_view bytes) {
    uint64_t instant = 0;
    std::memcpy(&instant, bytes.data(), 8);
    return {static_cast<int64_t>(std::byteswap(instant) ^ kSignBit),
            bytes.size() == 8 ? Zone() : Zone::parse(bytes.substr(8)).value_or(Zone())};
  }

  std::string_view encode(Arena& arena) const {
    return zone.named_ == nullptr && zone.offset_ == 0 ? encode({}, arena) : encodeWithZone(arena);
  }

 private:
  static constexpr uint64_t kSignBit = uint64_t{1} << 63;

  std::string_view encode(std::string_view zoneName, Arena& arena) const {
    char* at = arena.allocate(8 + zoneName.size());
    const uint64_t instant = std::byteswap(static_cast<uint64_t>(millis) ^ kSignBit);
    std::memcpy(at, &instant, 8);
    zoneName.copy(at + 8, zoneName.size());
    return {at, 8 + zoneName.size()};
  }

  std::string_view encodeWithZone(Arena& arena) const;
};

}  // namespace drover
