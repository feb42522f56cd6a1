#include "scheduler/view_tests/runner.h"

#include <fmt/format.h>

#include <set>

#include "engine/storage/locations.h"
#include "scheduler/running/run_log.h"
#include "scheduler/running/worker.h"
#include "scheduler/view_tests/difference.h"
#include "scheduler/view_tests/sandbox.h"
#include "system/paths.h"

namespace drover {
namespace {

using Outcome = TestResult::Outcome;

class TestRunner {
 public:
  TestRunner(const Project& project, const std::atomic<bool>* cancelled)
      : project_(project),
        cancelled_(cancelled),
        store_(folder_.path(), Store::Mode::Read),
        watches_(project.root, store_),
        inspector_(project, watches_, now_) {}

  TestResult run(const View& view, const ViewTest& test) {
    TestResult result{view.name, test.name, test.span};
    const auto start = std::chrono::steady_clock::now();
    RunLog log;
    try {
      result.details = project_.mask(objection(view, test, log));
      if (!result.details.empty()) result.outcome = Outcome::Failed;
    } catch (Error& error) {
      if (error.fault() == Fault::Cancelled) throw;
      error.locate(test.span);
      result.outcome = error.fault() == Fault::Definition ? Outcome::Mistaken : Outcome::Failed;
      result.details = project_.mask(error.render());
    }
    result.log = project_.mask(log.text());
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
  }

 private:
  // A script's relative paths and mounts lead into the sandbox. Any other would reach real data.
  void requireConfined(const WorkOrder& order, Sandbox& sandbox) {
    JobSetup setup = order.setup;
    setup.catalog = &sandbox;
    const ScriptFacts facts = transformers_.of(order.script.kind).inspect(order.script, setup);
    for (const auto& [path, span] : std::array{facts.pathsRead, facts.pathsWritten} | std::views::join) {
      if (isWithin(normalPath(path), setup.settings.directory)) continue;
      throw Error(Fault::Definition, fmt::format("a test may not touch {}", path), span,
                  "name it by a path inside the project, a mount or a dependency");
    }
    for (const auto& [path, span] : facts.pathsRead) {
      if (!expandGlob(path).empty()) continue;
      throw Error(Fault::Definition, "the test has no data for " + shownPath(path, setup.settings), span,
                  "give its view's rows under `given`, or its text under `files`");
    }
  }

  WorkOrder orderFor(const View& view, const Reads& reads, Sandbox& sandbox) {
    const ViewBinding binding = sandbox.binding();
    WorkOrder order{binding.script(), binding.setup(), project_.settings.timezone};
    order.span = view.transformation->span;
    if (view.transformation->scriptFile.empty())
      order.script.folder = (project_.root / view.file->source->name).parent_path();
    // Pig means the same on both engines, but each has its own SQL.
    if (order.script.kind != Transformation::Kind::Sql) order.setup.engine = "local";
    for (const auto& name : reads.tables) order.tables.push_back(sandbox.findTable(name).value());
    requireConfined(order, sandbox);
    return order;
  }

  // Empty if the test passes.
  std::string objection(const View& view, const ViewTest& test, RunLog& log) {
    ViewBinding real{project_, view, sampleValues(view, project_.settings.calendar, now_)};
    for (auto&& [value, chosen] : std::views::zip(real.values, test.values)) value = chosen.value_or(value);
    const Inspection inspection = inspector_.inspect(view, real.values);
    if (inspection.error && !inspection.needsData) throw Error(*inspection.error);
    const Reads reads = Reads::from(inspection.fingerprint.reads);

    Sandbox sandbox(std::filesystem::canonical(folder_.path()) / std::to_string(++count_), real, inspector_, context_,
                    now_);
    sandbox.addCode(reads);
    sandbox.addData(test);
    const WorkOrder order = orderFor(view, reads, sandbox);
    const Reply reply = worker_.perform(order, {view.timeout, [this] { return cancelled_ && *cancelled_; },
                                                [&](std::string_view line) { log.add(line); }, [](double) {}});
    if (reply.failure && reply.failure->fault == Fault::Cancelled) throw Error(Fault::Cancelled, "cancelled");
    if (test.fails) {
      if (reply.failure && (reply.failure->summary + log.text()).contains(*test.fails)) return {};
      return fmt::format("expected a failure that says '{}', but {}", *test.fails,
                         reply.failure ? "got:\n" + reply.failure->details : "the run succeeded\n");
    }
    if (reply.failure) return reply.failure->details;

    std::string text;
    for (const auto& [index, rows] : test.expected) {
      const JobOutput& output = order.setup.outputs[index];
      const Table written{output.table, reply.outputs[index].layout, {}, {{{}, {output.folder}}}};
      const std::string difference = differenceOf(rows, written, test.ordered, context_);
      if (difference.empty()) continue;
      text += fmt::format("{}: rows of {} differ (- expected, + written)\n{}", rows.keySpan().place(),
                          outputsOf(view)[index].second->name, difference);
    }
    return text;
  }

  const Project& project_;
  const std::atomic<bool>* cancelled_;
  int64_t now_ = nowInMillis() / 1000;
  TemporaryFolder folder_;
  Store store_;  // an empty one, in memory
  Watches watches_;
  Inspector inspector_;
  Transformers transformers_;
  Context context_{{.directory = folder_.path()}, {}};  // one for all tests: Parquet's database is slow to open
  Worker worker_;
  size_t count_ = 0;
};

}  // namespace

void runViewTests(const Project& project, const std::vector<Selection>& selections, std::string_view filter,
                  const std::atomic<bool>* cancelled, const std::function<void(TestResult)>& report) {
  project.requireValid();
  TestRunner runner(project, cancelled);
  std::set<const View*> seen;
  for (const Selection& selection : selections) {
    const View& view = selection.view->writer();
    for (const ViewTest& test : seen.insert(&view).second ? readViewTests(view) : std::vector<ViewTest>()) {
      if (cancelled && *cancelled) throw Error(Fault::Cancelled, "cancelled");
      if (test.name.contains(filter)) report(runner.run(view, test));
    }
  }
}

}  // namespace drover
