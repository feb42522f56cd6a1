// Runs one of the editor's jobs in a process of its own, so that no script or data file can bring the daemon down.
#pragma once

#include <atomic>
#include <functional>

#include "system/json.h"
#include "views/project.h"

namespace drover {

// Passes on each of the job's events (see app/editor/job.h), and what it prints as `log` events. Gives the last one.
// Throws if it is cancelled or dies.
Json runChild(const Project& project, const Json& job, const std::atomic<bool>& cancelled,
              const std::function<void(const Json&)>& receive = {});

}  // namespace drover
