// From a view's YAML to the view. What involves other views is left to view_links.h.
#pragma once

#include "views/project.h"

namespace drover {

// Fills `view`, which has its name and file. Throws for a mistake.
void readView(View& view, const Project& project);

// The `${..}` that mean something to us. Others may be the script's own parameters, or stand in a comment: its engine
// reports those that stay undefined.
References referencesOf(std::string_view script, const View& view, const Vars& vars);

std::string readEngineName(const Yaml& yaml);

}  // namespace drover
