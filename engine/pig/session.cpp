#include "engine/pig/session.h"

#include "system/ascii.h"

namespace drover::pig {

Session::Session(const JobSetup& setup, Backends& backends, const Path& folder, Pass pass)
    : context_(setup.settings, setup.observer),
      surroundings_{setup, context_, backends, std::make_shared<UserFunctions>(context_), folder},
      parameters_(shellFor(pass, context_)) {}

Script Session::begin(const std::shared_ptr<const SourceText>& source, Pass pass) {
  interpreter_ = std::make_unique<Interpreter>(surroundings_, pass);
  const auto folders = interpreter_->searchPath();
  if (!prelude_) return parseScript(source, parameters_, macros_, folders);
  Script both = parseScript(prelude_, parameters_, macros_, folders);
  const Script script = parseScript(source, parameters_, macros_, folders);
  both.statements.append_range(script.statements);
  both.errors.append_range(script.errors);
  both.undefined.append_range(script.undefined);
  both.tokens += script.tokens;
  return both;
}

Interpreter& Session::inspect(const std::shared_ptr<const SourceText>& source) {
  const Script script = begin(source, Pass::Inspect);
  interpreter_->execute(script, parameters_, macros_);
  return *interpreter_;
}

JobReport Session::run(const std::shared_ptr<const SourceText>& source) {
  const Script script = begin(source, Pass::Rehearse);
  Macros rehearsed = macros_;
  interpreter_->execute(script, parameters_, rehearsed);
  throwMistakes(*interpreter_);

  context_.settings = surroundings_.setup.settings;
  interpreter_ = std::make_unique<Interpreter>(surroundings_, Pass::Run);
  interpreter_->execute(script, parameters_, macros_);
  interpreter_->runPendingStores();
  for (const auto& warning : interpreter_->outline().warnings) context_.log(trimmed(warning.render("warning")));
  context_.reportNulls();
  return {interpreter_->reports(), context_.inputs()};
}

void Session::feed(const std::shared_ptr<const SourceText>& source) {
  surroundings_.isInteractive = true;
  if (!interpreter_) interpreter_ = std::make_unique<Interpreter>(surroundings_, Pass::Run);
  interpreter_->execute(parseScript(source, parameters_, macros_, interpreter_->searchPath()), parameters_, macros_);
  interpreter_->runPendingStores();
  context_.reportNulls();
}

void throwMistakes(const Interpreter& interpreter) {
  if (auto errors = interpreter.outline().errors; !errors.empty()) throw Error(Fault::Definition, std::move(errors));
}

}  // namespace drover::pig
