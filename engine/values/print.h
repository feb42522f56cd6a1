// Values as Pig prints and stores them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "engine/values/arena.h"
#include "engine/values/value.h"

namespace drover {

void print(Value value, TextBuilder& out);  // null prints as nothing
std::string toText(Value value);

// Each needs room for kLongestNumber bytes at `out`, and returns the end of what it wrote.
constexpr size_t kLongestNumber = 32;
char* printNumber(char* out, int64_t value);
char* printNumber(char* out, float value);
char* printNumber(char* out, double value);

}  // namespace drover
