// Runs a plan's stages, one after another, each on all threads.
#pragma once

#include <functional>

#include "engine/embedded/queries.h"
#include "engine/plan/backend.h"

namespace drover {

// `roots` are the outputs' rows after the rewrites. `queries` is called when DuckDB is needed.
void runStages(const std::vector<NodePtr>& roots, const std::vector<Output>& outputs, Context& context,
               const std::function<QueryEngine&()>& queries);

}  // namespace drover
