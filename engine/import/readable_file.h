// Brings a data file into a form that a table can read. One that is in such a form already is left as it is.
#pragma once

#include <string>
#include <vector>

#include "engine/import/import.h"

namespace drover::importing {

struct ReadableFile {
  Path path;  // the original, or a copy in the scratch folder
  TableLayout layout;
  std::vector<std::string> notes;
};

ReadableFile readableDelimited(const ImportOptions& options, const Path& scratch, Context& context);

// JSON lines or, if `isArray`, one array of objects.
ReadableFile readableJson(const Path& file, bool isArray, const Path& scratch, Context& context);

}  // namespace drover::importing
