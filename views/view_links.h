// Connects views: dependencies, outputs and table names.
#pragma once

#include "views/project.h"

namespace drover {

// Mistakes, cycles among them, go to the project's `problems`.
void linkViews(Project& project);

// Marks the view as broken.
void addProblem(Project& project, View& view, const Error& error);

}  // namespace drover
