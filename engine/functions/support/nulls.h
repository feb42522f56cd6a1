// Passing nulls from arguments to results.
#pragma once

#include "engine/values/column.h"
#include "engine/values/text.h"

namespace drover {

// Makes `result` null wherever `argument` is.
inline void addNulls(const Column& result, const Column& argument, size_t rows) {
  char* to = reinterpret_cast<char*>(result.nulls);
  const char* from = reinterpret_cast<const char*>(argument.nulls);
  size_t row = 0;
  for (; row + 8 <= rows; row += 8) {
    const uint64_t either = loadUnaligned<uint64_t>(to + row) | loadUnaligned<uint64_t>(from + row);
    std::memcpy(to + row, &either, 8);
  }
  for (; row < rows; ++row) result.nulls[row] |= argument.nulls[row];
}

}  // namespace drover
