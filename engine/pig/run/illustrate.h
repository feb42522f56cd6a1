// ILLUSTRATE: a few real input rows that get through every step, and what each step makes of them.
#pragma once

#include <string>
#include <vector>

#include "engine/pig/outline.h"
#include "engine/plan/backend.h"

namespace drover::pig {

// One for each of `aliases` that `target` is computed from.
std::vector<Illustration> illustrate(const NodePtr& target, const std::vector<PigOutline::Alias>& aliases,
                                     Backend& backend, Context& context);

std::string drawTable(const Illustration& illustration);

// The aliases of `target` and of what it is computed from.
std::vector<PigOutline::Alias> stepsToward(const NodePtr& target, const std::vector<PigOutline::Alias>& aliases);

}  // namespace drover::pig
