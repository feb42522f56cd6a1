// Reading tuples, bags and maps from the text that Pig writes for them.
#pragma once

#include <string_view>

#include "engine/values/datetime.h"
#include "engine/values/value.h"

namespace drover {

// Brackets in a field's text may nest this deep. Deeper ones are a Fault::Data error.
constexpr size_t kDeepestBrackets = 1000;

// Appends the members of the container of that type. For malformed text it appends nothing and gives false.
bool readContainer(std::string_view text, const Type& type, const Zone& zone, Arena& arena, ValueWriter& out);

}  // namespace drover
