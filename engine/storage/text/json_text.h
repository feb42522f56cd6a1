// Writes JSON's strings and numbers.
#pragma once

#include <string_view>

#include "engine/storage/io/byte_buffer.h"
#include "engine/values/value.h"

namespace drover {

// Characters past U+FFFF become a pair of escapes, as Pig writes them.
void appendJsonString(std::string_view utf8, ByteBuffer& out);

// Null, booleans and finite numbers as such; all else as a string of what Pig prints.
void appendJsonScalar(Value value, ByteBuffer& out, Arena& scratch);

}  // namespace drover
