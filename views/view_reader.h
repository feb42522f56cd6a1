// From a view's YAML to the view. What involves other views is left to view_links.h.
#pragma once

#include "views/project.h"

namespace drover {

// Fills `view`, which has its name and file. Throws for a mistake.
void readView(View& view, const Project& project);

std::string readEngineName(const Yaml& yaml);

// Runs `read`, and points the errors that have no place at `span`.
auto locatingAt(const Span& span, const auto& read) {
  try {
    return read();
  } catch (Error& error) {
    error.locate(span);
    throw;
  }
}

}  // namespace drover
