// Takes files into a table as they are.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/runtime/context.h"
#include "schema/table_layout.h"

namespace drover {

// Reads every field of every row, so that one that does not fit is reported with its file and line. Counts the rows.
uint64_t checkFiles(const std::vector<Path>& files, const TableLayout& layout, Context& context);

// Copies `file` into `folder` as its part `number`, compressed as it is.
void copyDataFile(const Path& file, const Path& folder, size_t number);

}  // namespace drover
