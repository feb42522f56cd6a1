// NPath's matcher: greedy, without backtracking, in time that is linear in the number of rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace drover::sql {

struct PathPattern {
  enum class Repeat { Once, OneOrMore, AnyNumber };
  struct Step {
    size_t condition;
    Repeat repeat;
  };

  std::vector<Step> steps;
  bool skipsAhead = false;
};

// What the matcher says of a row. A positive number is the length of the match that starts there.
constexpr int32_t kInsidePath = 0;
constexpr int32_t kOutsidePaths = -1;

// Appends a number for each row of one partition. `holds` says, for each condition, which of the rows meet it.
void matchPaths(const PathPattern& pattern, const std::vector<std::vector<uint8_t>>& holds, std::vector<int32_t>& out);

}  // namespace drover::sql
