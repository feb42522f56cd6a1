// The passes that rewrite() runs, in their order.
#pragma once

#include <vector>

#include "engine/plan/walk.h"

namespace drover {

// Moves a Filter's conditions towards the loads, and makes a CROSS that is filtered for equality a JOIN.
NodePtr pushFilterDown(const NodePtr& node, const IsShared& shared);

// Makes a Load under a Filter skip the partitions that the Filter rejects.
NodePtr prunePartitions(const NodePtr& node, Context& context);

// Has each node produce just what its readers ask for, and moves all computing into Projects. With `atSource`, they
// may ask for a part of a column, which its source then makes directly: a field of a row without a schema, a key of a
// map, an aggregate over a group's bag.
std::vector<NodePtr> computeOnDemand(const std::vector<NodePtr>& roots, bool atSource, const Settings& settings);

// Groups a CUBE's rows before they are repeated. It needs the Groups' measures, which computeOnDemand() finds.
NodePtr groupBeforeRepeating(const NodePtr& node, const IsShared& shared);

// Spells out Pig's rules for the keys of Group, Distinct, Join, Sort and Rank.
NodePtr lowerKeys(const NodePtr& node);

}  // namespace drover
