// The list of commands, in the order of `drover --help`. Each lives in a file of its own.
#include "app/cli/command.h"
#include "app/cli/pig.h"

namespace drover {

std::vector<Command> allCommands() {
  std::vector<Command> commands;
  commands.push_back(pigCommand());
  commands.push_back(sparkTaskCommand());
  return commands;
}

}  // namespace drover
