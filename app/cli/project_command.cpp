#include "app/cli/project_command.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

#include "app/cli/daemon.h"
#include "app/cli/project/commands.h"
#include "system/interrupt.h"

namespace drover {
namespace {

// It is no error, as an imported script or a program that a command calls may use it.
void warnOfUnusedVars(const Project& project, const Vars& given, const Console& console) {
  for (const std::string& name : std::views::keys(given)) {
    const auto mentions = [&](const View& view) {
      const auto& script = view.transformation ? view.transformation->script : nullptr;
      return view.file->source->text.contains(name) || (script && script->text.contains(name));
    };
    if (project.settings.file->source->text.contains(name) || std::ranges::any_of(project.views, mentions)) continue;
    console.err(fmt::format("warning: neither drover.yaml nor any view mentions the var '{}'\n", name));
  }
}

}  // namespace

Console Console::standard() {
  Console console{.out =
                      [](std::string_view text) {
                        if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
                          return;
                        throw systemError("cannot write to standard output");
                      },
                  .err = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); },
                  .outIsTerminal = ::isatty(STDOUT_FILENO) != 0,
                  .errIsTerminal = ::isatty(STDERR_FILENO) != 0};
  if (winsize size{}; ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) console.width = size.ws_col;
  return console;
}

std::vector<ProjectCommand> projectCommands() {
  return {materializeCommand(), planCommand(),     viewsCommand(), showCommand(), logsCommand(), historyCommand(),
          invalidateCommand(),  rollbackCommand(), adoptCommand(), dropCommand(), graphCommand()};
}

Command standalone(ProjectCommand command) {
  Command result = std::move(command.command);
  result.run = [run = std::move(command.run), name = result.name,
                schedules = command.schedules](const Arguments& arguments) {
    if (const auto status = schedules ? runInDaemon(name, arguments) : std::nullopt) return *status;
    Scheduler scheduler(projectOptions(arguments));
    Console console = Console::standard();
    if (name == "materialize") console.cancelled = &interruptFlag();  // any other may stop anywhere
    warnOfUnusedVars(*scheduler.project(), projectOptions(arguments).vars, console);
    const auto complain = [&](std::string_view text) { console.err(scheduler.project()->mask(std::string(text))); };
    return exitStatusOf([&] { return run(scheduler, arguments, console); }, complain);
  };
  return result;
}

ProjectOptions projectOptions(const Arguments& arguments) {
  ProjectOptions options{requireProjectRoot(arguments.directory), arguments.environment};
  for (const auto& assignment : arguments.all("--var")) {
    const size_t equals = assignment.find('=');
    if (equals == 0 || equals == assignment.npos) {
      throw Error(Fault::Definition, fmt::format("--var takes NAME=VALUE, not '{}'", assignment));
    }
    options.vars[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return options;
}

}  // namespace drover
