// Finds a value in a job's input files, for a message about a value whose row is no longer known.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/context.h"

namespace drover {

// "file:line" of the first line of plain text that holds `value` as a whole word or field. Empty if there is none in
// the first gigabyte.
std::string placeOfValue(std::string_view value, const Context& context);

}  // namespace drover
