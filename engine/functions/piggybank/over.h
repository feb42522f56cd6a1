// Piggybank's window functions.
#pragma once

#include "engine/functions/table.h"

namespace drover {

RowFunction bindOver(const Call& call);

}  // namespace drover
