// `drover sql`: SQL over the project's tables, from an argument, a file, standard input or a shell.
#pragma once

#include "app/cli/command.h"

namespace drover {

Command sqlCommand();

}  // namespace drover
