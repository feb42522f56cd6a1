// A hash of a result's rows, taken as they are written.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/rows.h"

namespace drover {

struct RowDigest {
  uint64_t rows = 0;
  std::string hash;  // 32 hex digits
};

// Passes rows on to `sink`, and fills `digest` when it finishes. The hash does not depend on threads, splits or
// batches, nor on the rows' order unless `ordered`. Columns marked in `ignored` (which may be short) are left out.
std::unique_ptr<Sink> digestRows(std::unique_ptr<Sink> sink, bool ordered, std::vector<bool> ignored,
                                 RowDigest& digest);

}  // namespace drover
