#include "engine/sql/path_matcher.h"

#include <algorithm>
#include <limits>

#include "diagnostics/error.h"

namespace drover::sql {

void matchPaths(const PathPattern& pattern, const std::vector<std::vector<uint8_t>>& holds, std::vector<int32_t>& out) {
  const size_t rows = holds.front().size();
  if (rows > std::numeric_limits<int32_t>::max()) throw Error(Fault::Data, "a partition of NPath has over 2^31 rows");

  // A later start never reaches a step at an earlier row, so each step walks along each run only once.
  std::vector<size_t> runEnds(pattern.steps.size());
  const auto lengthFrom = [&](size_t start) -> size_t {
    size_t at = start;
    for (size_t i = 0; i < pattern.steps.size(); ++i) {
      const auto [condition, repeat] = pattern.steps[i];
      const uint8_t* met = holds[condition].data();
      if (repeat != PathPattern::Repeat::AnyNumber && (at == rows || !met[at])) return 0;
      if (repeat == PathPattern::Repeat::Once) {
        ++at;
        continue;
      }
      at = std::max(at, runEnds[i]);
      while (at < rows && met[at]) ++at;
      runEnds[i] = at;
    }
    return std::max<size_t>(at - start, 1);  // an empty match holds the starting row
  };

  size_t coveredUpTo = 0;
  for (size_t row = 0; row < rows; ++row) {
    const bool covered = row < coveredUpTo;
    const size_t length = covered && pattern.skipsAhead ? 0 : lengthFrom(row);
    coveredUpTo = std::max(coveredUpTo, row + length);
    out.push_back(length > 0 ? static_cast<int32_t>(length) : covered ? kInsidePath : kOutsidePaths);
  }
}

}  // namespace drover::sql
