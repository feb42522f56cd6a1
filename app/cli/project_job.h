// Gives a script that runs in this process the project around it.
#pragma once

#include <memory>

#include "app/cli/command.h"
#include "engine/tables/job.h"
#include "scheduler/project_tables.h"

namespace drover {

// Fills in the settings and, inside a project, its tables, which the result keeps alive. Relative paths still start at
// the command's folder. `setup.observer` must be set.
std::unique_ptr<ProjectTables> joinProject(const Arguments& arguments, JobSetup& setup);

}  // namespace drover
