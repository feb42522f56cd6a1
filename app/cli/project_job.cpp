#include "app/cli/project_job.h"

#include "app/cli/project_command.h"
#include "app/cli/terminal.h"

namespace drover {

std::unique_ptr<ProjectTables> joinProject(const Arguments& arguments, JobSetup& setup) {
  if (arguments.environment.empty() && !findProjectRoot(arguments.directory)) {
    setup.settings = localSettings(arguments.directory);
    return nullptr;
  }
  const auto notice = [log = setup.observer.log] { log("waiting for another command that uses this project"); };
  auto tables = std::make_unique<ProjectTables>(projectOptions(arguments), Patience{setup.observer.cancelled, notice});
  setup.settings = engineSettings(tables->project());
  setup.settings.directory = arguments.directory;
  setup.engine = tables->project().settings.engine;
  setup.catalog = tables.get();
  setup.editor = tables.get();
  return tables;
}

}  // namespace drover
