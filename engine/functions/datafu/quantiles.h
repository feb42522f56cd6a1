// DataFu's quantiles. `points` are the arguments of DEFINE: a count of evenly spaced points, or the points.
#pragma once

#include <string>
#include <vector>

#include "engine/functions/table.h"

namespace drover {

RowFunction bindQuantile(const Call& call, const std::vector<std::string>& points);
RowFunction bindStreamingQuantile(const Call& call, const std::vector<std::string>& points);

}  // namespace drover
