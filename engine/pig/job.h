// Checks and runs whole Pig scripts.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/tables/job.h"

namespace drover {

class RowReceiver;
struct Illustration;
struct PigOutline;

struct PigScript {
  std::shared_ptr<const SourceText> source;
  Path folder;  // where IMPORT, REGISTER and the like look first, before the settings' directory

  // For `$name` and `${name}`. A name in braces may be any text, such as "raw.fullPath" or "day-1:%Y".
  std::map<std::string, std::string> parameters;  // spliced as text, as by -p
  std::map<std::string, std::string> values;      // never expanded further; escaped inside a string literal
};

// Keep one for many scripts: it holds on to its back ends. Calls throw an Error that lists every mistake.
class PigRunner {
 public:
  PigRunner();
  ~PigRunner();

  ScriptFacts inspect(const PigScript& script, const JobSetup& setup);
  JobReport run(const PigScript& script, const JobSetup& setup, RowReceiver* dumps = nullptr);

  // Like `inspect` it reads no rows and runs no commands, but it lists mistakes instead of throwing them.
  PigOutline outline(const PigScript& script, const JobSetup& setup);

  // Real rows on their way to `alias`, or to the last relation if that is empty. It stores nothing and runs no
  // commands.
  std::vector<Illustration> illustrate(const PigScript& script, const JobSetup& setup, const std::string& alias);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
