// Which files the API may touch.
#pragma once

#include <string>

#include "views/project.h"

namespace drover {

// A definition or script, by its path from the root. Refuses any other file, and a link that leads out of the project.
Path editableFile(const Project& project, const std::string& name);

// Where an upload waits to be imported.
Path uploadedFile(const Project& project, const std::string& name);

}  // namespace drover
