// Columns as Python's pickles, which it reads many times faster than its own code could walk tagged values.
#pragma once

#include "engine/hosts/wire.h"

namespace drover::hosts {

// A column of the kind Null, whose data is the pickled list of the values.
void putPickledColumn(const Column& column, size_t rows, Message& message);

}  // namespace drover::hosts
