// One script, or one sitting at the shell: its parameters, its aliases and its settings.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/pig/job.h"
#include "engine/pig/run/interpreter.h"

namespace drover::pig {

class Session {
 public:
  // `setup` and `backends` must outlive it. Commands in backquotes run only if `pass` is Run.
  Session(const JobSetup& setup, Backends& backends, const Path& folder, Pass pass);

  Parameters& parameters() { return parameters_; }
  Surroundings& surroundings() { return surroundings_; }  // for changes before the first call below
  void setPrelude(std::shared_ptr<const SourceText> prelude) { prelude_ = std::move(prelude); }  // goes before a script

  // Goes through a script without running it.
  Interpreter& inspect(const std::shared_ptr<const SourceText>& source);

  // Finds the script's mistakes, and runs it if there are none.
  JobReport run(const std::shared_ptr<const SourceText>& source);

  // Runs statements at once, with the aliases of earlier calls.
  void feed(const std::shared_ptr<const SourceText>& source);

  // Of the latest pass; null before any.
  const Interpreter* interpreter() const { return interpreter_.get(); }

 private:
  Script begin(const std::shared_ptr<const SourceText>& source, Pass pass);

  Context context_;
  Surroundings surroundings_;
  Parameters parameters_;
  Macros macros_;
  std::shared_ptr<const SourceText> prelude_;
  std::unique_ptr<Interpreter> interpreter_;
};

// Throws the mistakes that an interpreter has found, if any.
void throwMistakes(const Interpreter& interpreter);

}  // namespace drover::pig
