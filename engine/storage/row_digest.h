// A hash of a result's rows, taken as they are written.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/runtime/rows.h"

namespace drover {

struct RowDigest {
  uint64_t rows = 0;
  std::string hash;                 // 32 hex digits
  std::array<uint64_t, 2> lanes{};  // what the hash is made from
};

// The digest of these runs of rows, one after another.
RowDigest joinDigests(std::span<const RowDigest> runs, bool ordered);

// Passes rows on to `sink`, and fills `digest` when it finishes. The hash does not depend on threads, splits or
// batches, nor on the rows' order unless `ordered`. Columns marked in `ignored` (which may be short) are left out.
std::unique_ptr<Sink> digestRows(std::unique_ptr<Sink> sink, bool ordered, std::vector<bool> ignored,
                                 RowDigest& digest);

}  // namespace drover
