// Commands that work on a project's scheduler. They write to a Console, so that the daemon can run them for a client.
#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "app/cli/command.h"
#include "scheduler/scheduler.h"

namespace drover {

struct Console {
  std::function<void(std::string_view)> out;  // results
  std::function<void(std::string_view)> err;  // progress and logs
  bool outIsTerminal = false;
  bool errIsTerminal = false;
  unsigned width = 80;
  const std::atomic<bool>* cancelled = nullptr;

  static Console standard();
};

struct ProjectCommand {
  Command command;                                                       // without `run`
  std::function<int(Scheduler&, const Arguments&, const Console&)> run;  // gives the exit status, or throws an Error
  bool schedules = false;                                                // it goes through the daemon while one runs
};

std::vector<ProjectCommand> projectCommands();

// The command as the program runs it: on a scheduler of its own, with the standard console.
Command standalone(ProjectCommand command);

ProjectOptions projectOptions(const Arguments& arguments);  // from -C, --env and --var; throws outside a project

}  // namespace drover
