// Writes JSON's strings and numbers.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/io/part_files.h"
#include "engine/values/value.h"

namespace drover {

// Characters past U+FFFF become a pair of escapes, as Pig writes them.
void appendJsonString(std::string_view utf8, ByteBuffer& out);

// Null, booleans and finite numbers as such; all else as a string of what Pig prints.
void appendJsonScalar(Value value, ByteBuffer& out, Arena& scratch);

// Prints each row as an object on a line. `appendValue(value, field, out, scratch)` prints what is not
// a plain number or text.
using JsonValueFormat = std::function<void(Value, size_t, ByteBuffer&, Arena&)>;
RowFormat jsonLines(const std::vector<std::string>& names, JsonValueFormat appendValue);

}  // namespace drover
