// Makes what a user's function returned be of the type that it declared, which the rest of the plan relies on.
#pragma once

#include "engine/values/column.h"
#include "engine/values/datetime.h"

namespace drover::hosts {

// Values of another kind are cast. Where that would lose one, or change a whole number, it throws a Fault::Data error.
Column conform(const Column& results, size_t rows, const Type& declared, const Zone& zone, Arena& arena);

}  // namespace drover::hosts
