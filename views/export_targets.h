// Keeps exports from erasing each other's rows.
#pragma once

#include "views/project.h"

namespace drover {

// A view whose export names the table or file of an earlier one goes to the project's `problems`.
void checkExportTargets(Project& project);

}  // namespace drover
