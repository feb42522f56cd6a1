// Limit and Rank: the steps that depend on all rows before the one at hand.
#pragma once

#include <memory>

#include "engine/plan/node.h"
#include "engine/runtime/rows.h"

namespace drover {

// `rows` must keep a split's batches valid until its reader's next split, as a Spool's source does.
std::unique_ptr<Source> limitRows(std::unique_ptr<Source> rows, uint64_t count);
std::unique_ptr<Source> rankRows(std::unique_ptr<Source> rows, const step::Rank& rank);

}  // namespace drover
