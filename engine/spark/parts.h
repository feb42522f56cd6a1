// A STORE that many tasks write. Each attempt at a task fills a folder of its own, and the driver then moves up the
// files of the attempts that Spark reports, so a task that ran twice is stored once.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/spark/task.h"

namespace drover::spark {

// Makes the folder that attempts write in, and gives it.
Path prepareParts(const ending::Part& store);

// `fill` writes the rows and finishes the sink. The result describes the part.
std::string writePart(const ending::Part& store, const std::function<void(Sink&)>& fill, Context& context);

// The parts are in the order of their rows. If they are a table's, their files go to `write`.
RowDigest gatherParts(const ending::Part& store, std::vector<std::string> parts, TableWrite* write, Context& context);

}  // namespace drover::spark
