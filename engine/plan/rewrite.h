// The rewrites that every back end shares.
#pragma once

#include <vector>

#include "engine/plan/node.h"

namespace drover {

// Gives a plan with the same rows for each root, in which:
//
// - only Project and a Limit's count compute anything; every other step's expressions are plain columns;
// - nothing is loaded or carried that is not used, and filters stand as early as is safe;
// - there is no Distinct, and a Group has one input and no `distinct` measure. Its nulls are plain keys;
// - keys of Group, Join, Sort and Rank are booleans, ints, longs, chararrays or bytearrays that are equal, and sort,
//   byte for byte. Null is the least, and in a Join matches nothing;
// - Sum adds longs, wrapping, or doubles. Min and Max go by Pig's order, in which NaN wins both.
//
// With the property drover.rewrites=false, filters stay where they are and every bag is built.
std::vector<NodePtr> rewrite(const std::vector<NodePtr>& roots, Context& context);

}  // namespace drover
