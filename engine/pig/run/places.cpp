#include "engine/pig/run/places.h"

#include <algorithm>

#include "engine/storage/locations.h"
#include "system/paths.h"

namespace drover::pig {

Path WorkingFolder::resolve(std::string_view location) const {
  const bool isRelative = !location.starts_with('/') && !location.substr(0, location.find('/')).ends_with(':') &&
                          !location.starts_with("file:");
  const bool hasMoved = isRelative && path_ != settings_.directory;
  return normalPath(hasMoved ? path_ / location : resolveLocation(location, settings_));
}

std::string WorkingFolder::anchor(const std::string& list) const {
  if (path_ == settings_.directory) return list;
  std::string anchored;
  for (const auto& location : splitLocations(list))
    anchored += (anchored.empty() ? "" : ",") + resolve(location).string();
  return anchored;
}

bool overlaps(const Path& a, const Path& b) {
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end(); ++x, ++y) {
    const std::string_view left = x->native(), right = y->native();
    const size_t plain = std::min(left.find_first_of(kGlobCharacters), right.find_first_of(kGlobCharacters));
    if (left.substr(0, plain) != right.substr(0, plain)) return false;
    if (left.contains('{') || right.contains('{')) return true;  // its choices may hold slashes
  }
  return true;
}

}  // namespace drover::pig
