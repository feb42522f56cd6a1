// Which loaded columns each column of a Pig plan is computed from. What only filters, joins or sorts rows is not
// counted.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "engine/plan/node.h"
#include "engine/sql/job.h"

namespace drover {

// What a LOAD reads.
struct LoadedTable {
  std::string name;
  std::vector<std::string> fields;  // as far as they are known
};

using LoadResolver = std::function<std::vector<LoadedTable>(const step::Load&)>;

// For each field of the rows, whose type is `row`. A row without a schema has as many fields as can be told.
std::vector<std::set<ColumnOrigin>> tracePlan(const NodePtr& rows, const Type& row, const LoadResolver& resolve);

}  // namespace drover
