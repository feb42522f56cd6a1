// Questions about paths that their text alone answers.
#pragma once

#include <algorithm>

#include "system/file.h"

namespace drover {

// Or is that folder. Both are in normal form, without a slash at the end.
inline bool isWithin(const Path& path, const Path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

}  // namespace drover
