// Pig's casts, a column at a time.
#pragma once

#include "engine/values/column.h"
#include "engine/values/datetime.h"

namespace drover {

// What castValue gives for each row. The result may share arrays and bytes with `from`.
Column castColumn(const Column& from, size_t rows, const Type& to, const Zone& zone, Arena& arena);

}  // namespace drover
