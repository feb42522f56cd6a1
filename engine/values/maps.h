// Keeping and using the rule that a map's keys are distinct.
#pragma once

#include <string_view>

#include "engine/values/text.h"
#include "engine/values/value.h"

namespace drover {

// Null if the map has no such key.
inline Value lookUp(Members map, std::string_view key) {
  while (!map.empty()) {
    const bool found = sameBytes(map.next().bytes(), key);
    const Value value = map.next();
    if (found) return value;
  }
  return {};
}

// `out` holds a map's entries from the offset `start` on. Of those with equal keys only the last stays.
void dropRepeatedKeys(ValueWriter& out, size_t start);

}  // namespace drover
