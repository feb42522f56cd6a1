// The command line of Apache's `pig`, which no general parser reads: long options have one dash, and -e takes the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.h"
#include "engine/tables/job.h"

namespace drover {

struct PigFlags {
  enum class Action { Run, Check, DryRun, Help, Version };

  Action action = Action::Run;
  std::string script;               // a file
  std::optional<std::string> text;  // or this
  std::vector<std::string> parameterFiles;
  std::vector<std::string> parameters;
  std::string logFile;
  std::vector<std::string> propertyFiles;
  std::vector<std::string> surplus;  // words after the script, which Pig ignores
};

std::vector<Option> pigOptions();

// Fills `setup` with what pig.properties, PIG_OPTS and the flags say, in that order. Throws a Fault::Definition error.
PigFlags readPigFlags(const Arguments& arguments, JobSetup& setup);

}  // namespace drover
