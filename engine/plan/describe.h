// Plans as text, for EXPLAIN.
#pragma once

#include <string>

#include "engine/plan/node.h"

namespace drover {

std::string describe(const Expr& expr);
std::string describeStep(const Node& node);     // one line
std::string describePlan(const NodePtr& root);  // a line for each node, inputs first

}  // namespace drover
