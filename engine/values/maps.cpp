#include "engine/values/maps.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace drover {
namespace {

// Most maps are small, and are checked without allocating.
bool isSmallAndDistinct(Members map) {
  std::array<std::string_view, 24> keys;
  for (size_t count = 0; !map.empty(); map.skip(1)) {
    const auto key = map.next().bytes();
    if (count == keys.size() || std::find(keys.begin(), keys.begin() + count, key) != keys.begin() + count)
      return false;
    keys[count++] = key;
  }
  return true;
}

}  // namespace

void dropRepeatedKeys(ValueWriter& out, size_t start) {
  if (isSmallAndDistinct(Members(out.view().substr(start)))) return;
  const std::string entries(out.view().substr(start));
  std::unordered_map<std::string_view, const char*> lastEntry;
  for (Members map(entries); !map.empty(); map.skip(1)) {
    const auto key = map.next().bytes();
    lastEntry[key] = key.data();
  }
  out.truncate(start);
  for (Members map(entries); !map.empty();) {
    const Value key = map.next(), value = map.next();
    if (lastEntry[key.bytes()] != key.bytes().data()) continue;
    out.put(key);
    out.put(value);
  }
}

}  // namespace drover
