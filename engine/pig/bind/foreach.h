// Binds FOREACH: its block, its items, FLATTEN and AS.
#pragma once

#include <vector>

#include "engine/pig/bind/scope.h"

namespace drover::pig {

// Fills the node, the row and the nested aliases of `result`, which has its alias and span.
void bindForeach(Environment& environment, const clause::Foreach& foreach, const Relation& input, Relation& result);

// Makes `result` the rows that these items give for each row of `input`.
void project(const std::vector<Item>& items, NodePtr input, Relation& result);

}  // namespace drover::pig
