// The commands that work on a project's views, and what they share.
#pragma once

#include "app/cli/project_command.h"

namespace drover {

ProjectCommand materializeCommand();
ProjectCommand planCommand();
ProjectCommand viewsCommand();
ProjectCommand showCommand();
ProjectCommand logsCommand();
ProjectCommand historyCommand();
ProjectCommand invalidateCommand();
ProjectCommand rollbackCommand();
ProjectCommand adoptCommand();
ProjectCommand dropCommand();
ProjectCommand graphCommand();

Command testCommand();

// These need no project.
Command checkCommand();
Command initCommand();
Command workerCommand();

inline Option anyPatterns() { return {"PATTERN", "PATTERN", "package/view/value/..; by default, every view", true}; }
inline Option somePatterns() { return {"PATTERN", "PATTERN", "package/view/value/..", true, true}; }
inline Option jsonOption() { return {"--json", "", "Print one JSON object"}; }
inline Option varOption() { return {"--var", "NAME=VALUE", "Set a var", true}; }

}  // namespace drover
