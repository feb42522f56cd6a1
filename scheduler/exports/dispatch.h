// Runs the exports that are due, once a build has published. They change no partition's status.
#pragma once

#include <string>

#include "scheduler/sitting.h"

namespace drover {

// Needs the lock on builds. Gives the first failure that stands afterwards, in one line; empty if there is none.
std::string runExports(Sitting& sitting, const Request& request, const BuildEvents& events, const std::string& runId);

}  // namespace drover
