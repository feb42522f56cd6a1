// From drover.yaml to the project's settings.
#pragma once

#include "views/project.h"

namespace drover {

ProjectSettings readSettings(const ProjectOptions& options);

}  // namespace drover
