// From the locations that scripts name to files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/context.h"

namespace drover {

// Splits a list at the commas that are outside a glob's braces.
std::vector<std::string> splitLocations(std::string_view list);

// An absolute local path, after mounts and `file:`. Globs stay. A scheme without a mount is refused by name.
Path resolveLocation(std::string_view location, const Settings& settings);

// The files and folders that match one of Hadoop's globs, in name order.
std::vector<Path> expandGlob(const Path& pattern);

// The files at or below the matches, without names that start with `_` or `.`. Nothing if no visible name matches.
std::optional<std::vector<Path>> visibleFiles(const Path& pattern);

// The files that LOAD reads for a list of locations, in order. Throws when a location matches nothing.
std::vector<Path> listInputFiles(std::string_view list, const Settings& settings);

// A file's name for messages: relative to the job's directory if it lies inside.
std::string shownPath(const Path& file, const Settings& settings);

}  // namespace drover
