// Names for a plan's columns, which only have positions, so that people can read the SQL.
#pragma once

#include <string>
#include <vector>

#include "engine/plan/node.h"

namespace drover::spark {

// Those of a node with at most one input, whose columns have these names.
std::vector<std::string> namesAfter(const Node& node, std::vector<std::string> names);

}  // namespace drover::spark
