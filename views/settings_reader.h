// From drover.yaml to the project's settings.
#pragma once

#include "views/project.h"

namespace drover {

constexpr int kMostRetries = 1000;  // of a project, a view or an export

ProjectSettings readSettings(const ProjectOptions& options);

Path stateFolderOf(const Path& root, const std::string& environment);  // an empty name is the default one's

}  // namespace drover
