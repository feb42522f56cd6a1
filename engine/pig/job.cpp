#include "engine/pig/job.h"

#include "engine/pig/session.h"

namespace drover {

struct PigRunner::State {
  std::unique_ptr<pig::Session> start(const PigScript& script, const JobSetup& setup, pig::Pass pass) {
    auto session = std::make_unique<pig::Session>(setup, backends, script.folder, pass);
    for (const auto& [name, value] : script.values) session->parameters().setValue(name, value);
    for (const auto& [name, text] : script.parameters) session->parameters().setText(name, text);
    return session;
  }

  pig::Backends backends;
  std::unique_ptr<pig::Session> outlined;  // the plans of the latest outline refer to its context
};

PigRunner::PigRunner() : state_(std::make_unique<State>()) {}

PigRunner::~PigRunner() = default;

ScriptFacts PigRunner::inspect(const PigScript& script, const JobSetup& setup) {
  const auto session = state_->start(script, setup, pig::Pass::Inspect);
  const auto& interpreter = session->inspect(script.source);
  pig::throwMistakes(interpreter);
  return interpreter.facts();
}

JobReport PigRunner::run(const PigScript& script, const JobSetup& setup, RowReceiver* dumps) {
  const auto session = state_->start(script, setup, pig::Pass::Run);
  session->surroundings().dumps = dumps;
  session->surroundings().stopsOnFailure = true;
  return session->run(script.source);
}

PigOutline PigRunner::outline(const PigScript& script, const JobSetup& setup) {
  state_->outlined = state_->start(script, setup, pig::Pass::Inspect);
  return state_->outlined->inspect(script.source).outline();
}

std::vector<Illustration> PigRunner::illustrate(const PigScript& script, const JobSetup& setup,
                                                const std::string& alias) {
  return state_->start(script, setup, pig::Pass::Inspect)->inspect(script.source).illustrate(alias);
}

}  // namespace drover
