// Pig's schemas where they are written inside a string: a loader's argument, or a function's declared result.
#pragma once

#include <string_view>

#include "engine/values/type.h"

namespace drover {

// The tuple of the fields in "a:int, b:{(x:chararray)}". A field may be a type alone, or a name alone, and a field
// without a type is Any. Throws a Fault::Definition error without a span.
Type parseSchema(std::string_view text);

}  // namespace drover
