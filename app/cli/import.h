// `drover import`: makes a table of a data file.
#pragma once

#include "app/cli/command.h"

namespace drover {

Command importCommand();

}  // namespace drover
