#include "scheduler/scheduler.h"

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "scheduler/exports/dispatch.h"
#include "scheduler/running/build.h"
#include "scheduler/upkeep.h"
#include "system/paths.h"
#include "system/scope_exit.h"
#include "views/partition.h"

namespace drover {
namespace {

int64_t nowInSeconds() { return nowInMillis() / 1000; }

std::vector<PartitionStatus> statusesOf(const Graph& graph) {
  std::vector<PartitionStatus> all;
  all.reserve(graph.nodes().size());
  for (const GraphNode* node : graph.nodesByName()) all.push_back(graph.statusOf(*node));
  return all;
}

template <class... Arguments>
std::function<void(Arguments...)> both(std::function<void(Arguments...)> first,
                                       std::function<void(Arguments...)> second) {
  return [first = std::move(first), second = std::move(second)](Arguments... arguments) {
    if (first) first(arguments...);
    if (second) second(arguments...);
  };
}

// All of its events but `planned` are set.
BuildEvents both(const BuildEvents& a, const BuildEvents& b) {
  return {a.planned || b.planned ? both(a.planned, b.planned) : nullptr,
          both(a.changed, b.changed),
          both(a.advanced, b.advanced),
          both(a.progress, b.progress),
          both(a.log, b.log),
          both(a.failed, b.failed),
          both(a.notice, b.notice)};
}

// Calls `visit`, the newest first, until it gives false.
void forEachEvent(Store& store, const Project& project, const Patterns& patterns,
                  const std::function<bool(HistoryEntry)>& visit) {
  const auto selections = parsePatterns(project, patterns, nowInSeconds());
  store.forEachHistoryEntry(
      selections.size() == 1 && !patterns.empty() ? selections[0].view->name : "", [&](HistoryEntry entry) {
        return !(patterns.empty() || anyContains(selections, entry.view, entry.key)) || visit(std::move(entry));
      });
}

// The verdicts of the partitions that one command has run so far, by name.
using Done = std::map<std::string, Verdict>;

}  // namespace

struct Scheduler::State {
  std::shared_ptr<const Project> currentProject() {
    const std::scoped_lock lock(mutex);
    return project;
  }

  // Runs `work` on the present definitions, and hides their secrets in what it throws.
  auto withProject(const auto& work) {
    const auto current = currentProject();
    try {
      return work(current);
    } catch (const Error& error) {
      throw Error(error.fault(), current->mask(error.diagnostics()));
    }
  }

  // For the commands that wait for their turn.
  auto change(const auto& work) {
    return withProject([&](const std::shared_ptr<const Project>& current) {
      current->requireValid();
      const Lock turn = lockBuilds(current->settings.state);
      Sitting sitting(current, Store::Mode::Write, nowInSeconds());
      sitting.publisher.recover();
      return work(sitting);
    });
  }

  void noteFilesRead(Graph& graph, bool ofAllViews) {
    const std::scoped_lock lock(mutex);
    if (ofAllViews) filesRead.clear();
    for (const auto& [location, sight] : std::views::keys(graph.watches().all())) {
      if (sight == Sight::Code) filesRead.emplace(fixedStart(location));
    }
    for (const GraphNode* node : graph.nodes()) {
      for (const FileRead& file : node->files) filesRead.emplace(fixedStart(file.watch->location));
    }
  }

  void run(Build& next) {
    const auto point = [this](Build* at) {
      const std::scoped_lock lock(buildMutex);
      build = at;
    };
    point(&next);
    const ScopeExit ended([&] { point(nullptr); });
    next.run();
  }

  Outcome materialize(const std::shared_ptr<const Project>& current, const Request& request, const BuildEvents& events);

  ProjectOptions options;
  BuildEvents listeners;
  spark::Sessions spark;

  std::mutex mutex;  // for the two below
  std::shared_ptr<const Project> project;
  std::set<std::string> filesRead;

  std::mutex buildMutex;
  Build* build = nullptr;
};

// One round is the rule. Another follows when a script could not be understood before the data that it reads was built.
Outcome Scheduler::State::materialize(const std::shared_ptr<const Project>& current, const Request& request,
                                      const BuildEvents& events) {
  current->requireValid();
  const int64_t startedAt = nowInMillis();
  const auto selections = parsePatterns(*current, request.patterns, startedAt / 1000);
  const Lock turn = lockBuilds(current->settings.state,
                               {request.cancelled, [&] { events.notice("waiting for another build to end"); }});
  const Patience patience{request.cancelled, [&] { events.notice("waiting for another command that uses the data"); }};
  Store store(current->settings.state, Store::Mode::Write);
  Publisher publisher(*current, store, patience);
  publisher.recover();

  const std::string runId = randomName();
  Outcome outcome;
  Done done;
  for (bool mayDefer = true, first = true;; first = false) {
    Sitting sitting(current, Store::Mode::Write, startedAt / 1000, patience);
    Graph& graph = sitting.graph;
    graph.keepVerdicts(std::move(done));
    sitting.look(selections, request, !request.unattended);
    noteFilesRead(graph, request.patterns.empty());
    if (first && !request.unattended) graph.requireNoMistakes();
    graph.remember();
    if (first && events.planned) events.planned(statusesOf(graph));

    Build round({graph, publisher, spark, runId, startedAt}, store, request, events, mayDefer);
    run(round);
    if (round.publishedAny()) {
      graph.remember();
      noteFilesRead(graph, false);
    }
    outcome.badDefinition = outcome.badDefinition || round.metBadDefinition();
    outcome.cancelled = request.cancelled && *request.cancelled;
    if (!round.deferredAny() || outcome.cancelled || (request.yield && *request.yield)) {
      outcome.exportFailure = runExports(sitting, request, events, runId);
      outcome.cancelled = request.cancelled && *request.cancelled;
      outcome.partitions = statusesOf(graph);
      outcome.failed = std::ranges::any_of(graph.nodes(), [](const GraphNode* node) { return node->verdict.blocks; });
      return outcome;
    }
    mayDefer = round.publishedAny();
    done = {};
    for (const GraphNode* node : graph.nodes()) {
      if (node->ran) done.emplace(node->name(), node->verdict);
    }
  }
}

Scheduler::Scheduler(ProjectOptions options) : state_(std::make_unique<State>(std::move(options))) {
  state_->project = loadProject(state_->options);
}

Scheduler::~Scheduler() = default;

std::shared_ptr<const Project> Scheduler::project() const { return state_->currentProject(); }

std::vector<Diagnostic> Scheduler::reload() {
  try {
    auto loaded = loadProject(state_->options);
    auto problems = loaded->mask(loaded->problems);
    const std::scoped_lock lock(state_->mutex);
    if (problems.empty() || !state_->project->problems.empty()) state_->project = std::move(loaded);
    return problems;
  } catch (const Error& error) {
    return project()->mask(error.diagnostics());
  }
}

std::vector<PartitionStatus> Scheduler::status(const Patterns& patterns) {
  return state_->withProject([&](const auto& project) {
    Sitting sitting(project, Store::Mode::Read, nowInSeconds());
    sitting.look(sitting.select(patterns), {.unattended = true}, false);
    const auto active = Activity(project->settings.state).read();
    std::vector<PartitionStatus> all;
    for (const GraphNode* node : sitting.graph.nodesByName()) {
      if (!node->selected) continue;
      all.push_back(sitting.graph.statusOf(*node));
      const auto found = active.empty() ? active.end() : active.find(node->name());
      if (found != active.end()) all.back().status = found->second;
    }
    return all;
  });
}

std::vector<PartitionStatus> Scheduler::plan(const Request& request) {
  return state_->withProject([&](const auto& project) {
    Sitting sitting(project, Store::Mode::Read, nowInSeconds(), {request.cancelled});
    sitting.look(sitting.select(request.patterns), request, !request.unattended);
    if (!request.unattended) sitting.graph.requireNoMistakes();
    for (GraphNode* node : sitting.graph.nodes()) node->ran = node->verdict.mightRun;
    return statusesOf(sitting.graph);
  });
}

Outcome Scheduler::materialize(const Request& request, const BuildEvents& events) {
  const BuildEvents all = both(events, state_->listeners);
  return state_->withProject([&](const auto& project) { return state_->materialize(project, request, all); });
}

size_t Scheduler::cancel(const Patterns& patterns) {
  return state_->withProject([&](const auto& project) {
    const auto selections = parsePatterns(*project, patterns, nowInSeconds());
    const std::scoped_lock lock(state_->buildMutex);
    return state_->build ? state_->build->cancel(selections) : 0;
  });
}

void Scheduler::listen(BuildEvents events) { state_->listeners = std::move(events); }

std::vector<PartitionStatus> Scheduler::invalidate(const Patterns& patterns) {
  return state_->withProject([&](const auto& project) {
    Sitting sitting(project, Store::Mode::Write, nowInSeconds());
    return invalidatePartitions(sitting, sitting.select(patterns));
  });
}

std::vector<PartitionStatus> Scheduler::rollback(const Patterns& patterns) {
  return state_->change([&](Sitting& sitting) { return rollBackPartitions(sitting, sitting.select(patterns)); });
}

std::vector<PartitionStatus> Scheduler::adopt(const Patterns& patterns, const std::string& from) {
  return state_->change([&](Sitting& sitting) { return adoptPartitions(sitting, sitting.select(patterns), from); });
}

std::vector<PartitionStatus> Scheduler::drop(const Patterns& patterns) {
  return state_->change([&](Sitting& sitting) { return dropPartitions(sitting, sitting.select(patterns)); });
}

std::vector<UndeclaredData> Scheduler::undeclared() {
  const auto current = project();
  Store store(current->settings.state, Store::Mode::Read);
  std::vector<UndeclaredData> all;
  for (const auto& stored : undeclaredNames(*current, store)) {
    auto& data = all.emplace_back(viewNameIn(stored));
    store.forEachRecord(stored, [&](std::string_view, std::string_view) { ++data.partitions; });
  }
  return all;
}

std::vector<UndeclaredData> Scheduler::dropUndeclared(const std::vector<std::string>& views) {
  return state_->change([&](Sitting& sitting) {
    const auto names = undeclaredNames(sitting.graph.project(), sitting.store);
    for (const auto& view : views) {
      if (std::ranges::contains(names, view, viewNameIn)) continue;
      throw Error(Fault::Definition, fmt::format("there is no undeclared data of '{}'", view), {},
                  "`drover views` lists what there is");
    }
    std::vector<UndeclaredData> dropped;
    for (const auto& stored : names) {
      const std::string view = viewNameIn(stored);
      if (views.empty() || std::ranges::contains(views, view)) dropped.push_back({view, removeStored(sitting, stored)});
    }
    return dropped;
  });
}

std::vector<HistoryEntry> Scheduler::history(const Patterns& patterns, size_t limit) {
  return state_->withProject([&](const auto& project) {
    Store store(project->settings.state, Store::Mode::Read);
    std::vector<HistoryEntry> entries;
    forEachEvent(store, *project, patterns, [&](HistoryEntry entry) {
      if (entries.size() == limit) return false;
      entry.reason = project->mask(std::move(entry.reason));
      entries.push_back(std::move(entry));
      return true;
    });
    return entries;
  });
}

std::vector<HistoryEntry> Scheduler::logs(const Patterns& patterns, bool allRuns) {
  return state_->withProject([&](const auto& project) {
    Store store(project->settings.state, Store::Mode::Read);
    std::vector<HistoryEntry> entries;
    std::set<std::string> seen;
    forEachEvent(store, *project, patterns, [&](HistoryEntry entry) {
      if (entry.runId.empty() || (!allRuns && !seen.insert(partitionName(entry.view, entry.key)).second)) return true;
      entry.reason = project->mask(std::move(entry.reason));
      entry.log = project->mask(store.log(entry.id));
      entries.push_back(std::move(entry));
      return true;
    });
    return entries;
  });
}

std::optional<std::string> Scheduler::builtScript(const std::string& view, const std::string& key) {
  const auto current = project();
  const View* found = current->findView(view);
  Store store(current->settings.state, Store::Mode::Read);
  const auto record = found ? store.record({storedName(*found), key}) : std::nullopt;
  auto text = record ? store.text(record->script) : std::nullopt;
  return text ? std::optional(current->mask(std::move(*text))) : std::nullopt;
}

std::vector<Diagnostic> Scheduler::check() {
  const auto current = project();
  if (!current->problems.empty()) return current->mask(current->problems);
  Sitting sitting(current, Store::Mode::Read, nowInSeconds());
  return current->mask(sitting.graph.mistakesOfViews());
}

std::vector<ViewEdge> Scheduler::edges(const std::shared_ptr<const Project>& project) {
  std::optional<Sitting> sitting;
  if (project->problems.empty()) sitting.emplace(project, Store::Mode::Read, nowInSeconds());
  std::vector<ViewEdge> edges;
  for (const View& view : project->views) {
    std::set<const View*> seen;
    const auto add = [&](const View* from, bool listed) {
      if (seen.insert(from).second) edges.push_back({from, &view, listed});
    };
    if (view.producer) add(view.producer, true);
    for (const auto& dependency : view.dependencies) {
      for (const auto& target : dependency.targets) add(target.view, true);
    }
    if (!sitting || !view.transformation) continue;
    for (const View* read : sitting->graph.unlistedViews(view)) add(read, false);
  }
  return edges;
}

std::vector<Path> Scheduler::watchedPaths() {
  const auto current = project();
  std::set<Path> paths{current->root / "drover.yaml", current->root / "views"};
  const auto add = [&](std::string_view location) { paths.insert(normalPath(current->root / fixedStart(location))); };
  for (const View& view : current->views) {
    if (view.broken) continue;
    if (view.isSource()) add(Location(*current, view).globOfAll());
    for (const auto& input : view.inputs) add(Location(*current, view, input.value).globOfAll());
    if (view.transformation && !view.transformation->scriptFile.empty()) paths.insert(view.transformation->scriptFile);
  }
  const std::scoped_lock lock(state_->mutex);
  std::ranges::for_each(state_->filesRead, add);
  return {paths.begin(), paths.end()};
}

}  // namespace drover
