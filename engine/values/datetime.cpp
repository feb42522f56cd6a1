#include "engine/values/datetime.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <filesystem>

#include "engine/values/calendar.h"
#include "engine/values/text.h"

namespace drover {
namespace {

using std::chrono::time_zone;

std::chrono::sys_info rulesAt(const time_zone& zone, int64_t seconds) {
  constexpr int64_t kFurthest = 250'000'000'000;  // the library's years end at 32767
  return zone.get_info(std::chrono::sys_seconds(std::chrono::seconds(std::clamp(seconds, -kFurthest, kFurthest))));
}

// The library takes a lock and evaluates rules for each question, so each thread remembers its answers.
int32_t rememberedOffset(const time_zone* zone, int64_t millis) {
  struct Period {
    const time_zone* zone;
    int64_t begin, end;
    int32_t offset;
  };
  thread_local std::array<std::array<Period, 2>, 256> known{};
  const int64_t seconds = floorDivide(millis, kSecondMillis);
  auto& near = known[((seconds >> 23) + std::bit_cast<uintptr_t>(zone) / sizeof(time_zone) * 37) % known.size()];
  for (const Period& period : near) {
    if (period.zone == zone && period.begin <= seconds && seconds < period.end) return period.offset;
  }
  const auto rules = rulesAt(*zone, seconds);
  near[1] = near[0];
  near[0] = {zone, rules.begin.time_since_epoch().count(), rules.end.time_since_epoch().count(),
             static_cast<int32_t>(rules.offset.count() * kSecondMillis)};
  return near[0].offset;
}

const time_zone* findZone(std::string_view name) {
  thread_local const time_zone* latest = nullptr;
  try {
    if (latest == nullptr || latest->name() != name) latest = std::chrono::locate_zone(name);
    return latest;
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

std::string offsetName(int32_t offset) {
  if (offset == 0) return "UTC";
  std::array<char, kLongestOffset> text;
  return {text.data(), printOffset(text.data(), offset, true)};
}

}  // namespace

Zone Zone::fixed(int32_t offset) {
  Zone zone;
  zone.offset_ = offset;
  return zone;
}

std::optional<Zone> Zone::parse(std::string_view name) {
  // Reading the zone database takes milliseconds, which most runs can do without.
  if (name == "UTC" || name == "Etc/UTC" || name == "GMT" || name == "Etc/GMT") return Zone();
  if (name.starts_with('+') || name.starts_with('-') || name == "Z") {
    const auto offset = takeOffset(name);
    return offset && name.empty() ? std::optional(fixed(*offset)) : std::nullopt;
  }
  Zone zone;
  zone.named_ = findZone(name);
  return zone.named_ != nullptr ? std::optional(zone) : std::nullopt;
}

Zone Zone::local() {
  constexpr std::string_view kFolder = "zoneinfo/";
  const char* variable = std::getenv("TZ");
  std::string name = variable == nullptr ? "/etc/localtime" : variable + (*variable == ':');
  std::error_code notALink;
  if (name.starts_with('/') && !name.contains(kFolder)) name = std::filesystem::read_symlink(name, notALink);
  if (notALink == std::errc::invalid_argument) {
    try {
      name = std::chrono::current_zone()->name();
    } catch (const std::runtime_error&) {
      return {};
    }
  }
  if (name.contains(kFolder)) name.erase(0, name.find(kFolder) + kFolder.size());
  return name.empty() ? Zone() : parse(name).value_or(Zone());
}

std::string Zone::name() const { return named_ != nullptr ? std::string(named_->name()) : offsetName(offset_); }

std::string Zone::abbreviationAt(int64_t millis) const {
  const std::string name = named_ != nullptr ? rulesAt(*named_, floorDivide(millis, kSecondMillis)).abbrev : "";
  return !name.empty() && isLetter(name[0]) ? name : offsetName(offsetAt(millis));
}

int32_t Zone::namedOffsetAt(int64_t millis) const { return rememberedOffset(named_, millis); }

std::optional<int64_t> Zone::namedInstantOf(int64_t local) const {
  for (const int64_t nearby : {local - kDayMillis, local + kDayMillis}) {
    if (const int32_t offset = offsetAt(nearby); offsetAt(local - offset) == offset) return local - offset;
  }
  return {};
}

std::string_view DateTime::encodeWithZone(Arena& arena) const {
  if (zone.named_ != nullptr) return encode(zone.named_->name(), arena);
  std::array<char, kLongestOffset> offset;
  return encode({offset.data(), printOffset(offset.data(), zone.offset_, true)}, arena);
}

}  // namespace drover
