// The list of commands, in the order of `drover --help`. Each lives in a file of its own.
#include "app/cli/project/commands.h"
#include "app/cli/command.h"
#include "app/cli/completion.h"
#include "app/cli/daemon.h"
#include "app/cli/import.h"
#include "app/cli/pig.h"
#include "app/cli/sql.h"

namespace drover {

std::vector<Command> allCommands() {
  std::vector<Command> commands;
  commands.push_back(initCommand());
  for (auto& command : projectCommands()) commands.push_back(standalone(std::move(command)));
  commands.push_back(checkCommand());
  commands.push_back(testCommand());
  commands.push_back(lineageCommand());
  commands.append_range(daemonCommands());
  commands.push_back(workerCommand());
  commands.push_back(pigCommand());
  commands.push_back(sqlCommand());
  commands.push_back(importCommand());
  commands.push_back(sparkTaskCommand());
  commands.append_range(completionCommands());
  return commands;
}

}  // namespace drover
