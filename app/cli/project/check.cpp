// `check`: finds mistakes in a project, or in plain Pig scripts, without running anything.
#include <fmt/format.h>

#include "app/cli/check_scripts.h"
#include "app/cli/project/commands.h"
#include "app/cli/project/listing.h"
#include "app/cli/terminal.h"
#include "scheduler/project_catalog.h"

namespace drover {
namespace {

int checkProject(Scheduler& scheduler, const Arguments& /*arguments*/, const Console& console) {
  if (auto mistakes = scheduler.check(); !mistakes.empty()) throw Error(Fault::Definition, std::move(mistakes));
  console.out(fmt::format("{}, no mistakes\n", counted(scheduler.project()->views.size(), "view")));
  return 0;
}

int checkScripts(const Arguments& arguments) {
  JobSetup setup{localSettings(arguments.directory)};
  std::optional<ProjectCatalog> catalog;
  if (findProjectRoot(arguments.directory)) {
    const auto project = loadProject(projectOptions(arguments));
    setup.settings.mounts = project->settings.mounts;
    setup.catalog = &catalog.emplace(project);
  }
  std::vector<Path> paths;
  for (const auto& path : arguments.all("PATH")) paths.push_back((arguments.directory / path).lexically_normal());
  return checkPigScripts(paths, setup, Console::standard().out) ? 0 : kFailed;
}

}  // namespace

Command checkCommand() {
  return {"check",
          "Find mistakes in the project, or in Pig scripts, without running anything",
          "  drover check\n  drover check old/scripts/",
          {{"PATH", "PATH", "A .pig file or a folder of them; by default, the project", true}, varOption()},
          [](const Arguments& arguments) {
            return arguments.has("PATH") ? checkScripts(arguments) : standalone({{}, checkProject}).run(arguments);
          }};
}

}  // namespace drover
