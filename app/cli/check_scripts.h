// `drover check` on plain .pig files: which of them will run, and what the others lack.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "engine/tables/job.h"

namespace drover {

// Each path is a script, or a folder that is searched for .pig files. Returns whether all of them will run.
bool checkPigScripts(const std::vector<Path>& paths, const JobSetup& setup,
                     const std::function<void(std::string_view)>& print);

}  // namespace drover
