// What FLATTEN and the dot do to a bytearray whose values each have a kind of their own.
#pragma once

#include <string_view>
#include <vector>

#include "engine/functions/function.h"

namespace drover {

constexpr std::string_view kRowsOfAny = "drover.RowsOf";
constexpr std::string_view kProjectAny = "drover.FieldsOf";

std::vector<Function> untypedFunctions();

}  // namespace drover
