// Compares what a run wrote with the rows that a test expects.
#pragma once

#include <string>

#include "engine/runtime/context.h"
#include "engine/tables/catalog.h"
#include "views/yaml.h"

namespace drover {

// A line for each row, with `-` before those that are missing and `+` before those that are not expected. Empty if
// there are none of either. Only the fields that an expected row gives are compared.
std::string differenceOf(const Yaml& expected, const Table& written, bool ordered, Context& context);

}  // namespace drover
