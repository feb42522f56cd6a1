// Pig's casts, one value at a time.
#pragma once

#include <optional>
#include <string_view>

#include "engine/values/arena.h"
#include "engine/values/type.h"
#include "engine/values/value.h"

namespace drover {

class Zone;

// Whether a script may write this cast.
bool canCast(const Type& from, const Type& to);

// Casts by the value's own kind, through containers too. What does not convert is null, except where Pig fails the
// job: that throws a Fault::Data error. The result may point into `value`. `zone` is for datetime text without one.
Value castValue(Value value, const Type& to, const Zone& zone, Arena& arena);

// A bytearray's text as a number, for loaders' inner loops.
std::optional<int32_t> bytesToInt(std::string_view text);
std::optional<int64_t> bytesToLong(std::string_view text);
std::optional<float> bytesToFloat(std::string_view text);
std::optional<double> bytesToDouble(std::string_view text);

// The bytes themselves when they are valid UTF-8; otherwise a copy with U+FFFD for each invalid sequence.
std::string_view bytesToText(std::string_view bytes, Arena& arena);

// The text of one value in a map's text, such as "[a#1,b#2]", as casting the whole map would find it.
std::optional<std::string_view> lookUpInMapText(std::string_view map, std::string_view key, const Type& valueType);

}  // namespace drover
