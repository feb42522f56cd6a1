// The commands that start and steer the daemon, and how the others go through it.
#pragma once

#include <optional>
#include <vector>

#include "app/cli/project_command.h"

namespace drover {

std::vector<Command> daemonCommands();
Command lineageCommand();

// Has the project's daemon run a command, and gives its exit status. Nothing if no daemon runs.
std::optional<int> runInDaemon(const std::string& name, const Arguments& arguments);

}  // namespace drover
