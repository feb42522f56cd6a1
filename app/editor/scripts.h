// What the editor does with a script.
#pragma once

#include "app/editor/events.h"
#include "transformations/transformer.h"

namespace drover {

Json checkScript(const BoundScript& script, const JobSetup& setup, const Project& project);
Json illustrateScript(const BoundScript& script, const JobSetup& setup, const Project& project,
                      const std::string& alias);

// Sends each result's first `limit` rows.
void runScript(const BoundScript& script, const JobSetup& setup, const Project& project, size_t limit,
               JobEvents& events);

}  // namespace drover
