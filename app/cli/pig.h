// `drover pig`, which stands in for Apache's program.
#pragma once

#include "app/cli/command.h"

namespace drover {

Command pigCommand();
Command sparkTaskCommand();  // for Spark's executors

}  // namespace drover
