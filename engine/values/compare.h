// Pig's order of values.
#pragma once

#include <compare>

#include "engine/values/arena.h"
#include "engine/values/value.h"

namespace drover {

// A total order over all kinds: null first, then by kind as Pig ranks them, then by value. Chararrays go by UTF-16 code
// unit, tuples by length first; the order of a map's entries or a bag's tuples counts for nothing.
std::strong_ordering compareValues(Value a, Value b);

// Appends bytes that sort, and are equal, as compareValues says. No key is a prefix of another, so keys can be joined.
void appendKey(Value value, TextBuilder& out);

}  // namespace drover
