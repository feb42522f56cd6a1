// `completion`, which prints a shell's script, and the hidden command that those scripts ask.
#pragma once

#include "app/cli/command.h"

namespace drover {

std::vector<Command> completionCommands();

}  // namespace drover
