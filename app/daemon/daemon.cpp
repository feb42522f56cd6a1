#include "app/daemon/daemon.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/eventfd.h>
#include <sys/file.h>

#include <algorithm>
#include <thread>

#include "app/daemon/lookout.h"
#include "system/scope_exit.h"

namespace drover {
namespace {

using namespace std::chrono_literals;

constexpr auto kFirstRetry = 2s, kLongestRetry = 300s;

File lockDaemon(const Project& project) {
  project.requireValid();
  std::filesystem::create_directories(project.settings.state);
  auto lock = File::open(project.settings.state / "daemon.lock", O_RDWR | O_CREAT);
  if (::flock(lock.descriptor(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) throw systemError("cannot lock " + lock.name());
  throw Error(Fault::Environment, "a daemon is already running in this project", {},
              "its address is in " + project.shortPath(project.settings.state / "daemon.json"));
}

Path pausedFile(const Project& project) { return project.settings.state / "paused.json"; }

// A pattern stops making sense when its view is removed, and is kept in case that comes back.
std::vector<Selection> selectionsOf(const Project& project, const std::string& pattern) {
  try {
    return parsePatterns(project, {pattern}, nowInMillis() / 1000);
  } catch (const Error&) {
    return {};
  }
}

bool covers(const std::vector<Selection>& selections, const Selection& inner) {
  return std::ranges::any_of(selections, [&](const Selection& outer) {
    return outer.view == inner.view &&
           std::ranges::equal(outer.parts, inner.parts, [](const ValueSet& wide, const ValueSet& narrow) {
             const auto inWide = [&](const OrdinalRange& range) {
               return std::ranges::any_of(
                   wide.ranges, [&](auto each) { return each.first <= range.first && range.last <= each.last; });
             };
             const auto named = [&](const std::string& value) { return std::ranges::contains(wide.strings, value); };
             return wide.all || (!narrow.all && std::ranges::all_of(narrow.ranges, inWide) &&
                                 std::ranges::all_of(narrow.strings, named));
           });
  });
}

}  // namespace

Daemon::Daemon(const DaemonOptions& options)
    : options_(options),
      scheduler_(options.project),
      lock_(lockDaemon(*scheduler_.project())),
      log_(scheduler_.project()->settings.state / "daemon.log"),
      notifier_(NotifyTargets::of(scheduler_.project()), log_),
      passEnded_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an event"),
      paused_(loadNameSets(pausedFile(*scheduler_.project()))["paused"]) {
  scheduler_.listen({
      .planned = [this](const std::vector<PartitionStatus>& partitions) { board_.update(partitions); },
      .changed = [this](const PartitionStatus& partition) { note(partition); },
      .log = [this](const std::string& name, std::string_view line) { liveLogs_.add(name, line); },
      .failed = [this](const std::string& name,
                       std::string_view message) { log_.error(fmt::format("{} failed:\n{}", name, message)); },
  });
}

void Daemon::note(const PartitionStatus& partition) {
  if (partition.status != Status::Transforming && partition.status != Status::Retrying) liveLogs_.end(partition.name());
  board_.update({&partition, 1});
  notifier_.observe(partition);
  if (!partition.ran) return;
  if (partition.status == Status::Failed) ++counters_.failed;
  if (partition.status != Status::Materialized) return;
  ++counters_.succeeded;
  log_.info(fmt::format("{} materialized ({})", partition.name(), partition.reason));
}

void Daemon::run(const File& stop) {
  const std::jthread builder([this] { buildUntilStopped(); });
  // However the watch ends, the builder must, before it is joined.
  const ScopeExit stopBuilder([this] {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    wake_.notify_all();
    board_.close();
  });

  Lookout lookout(scheduler_, options_.settle, options_.poll);
  while (const auto cause = lookout.await(stop, passEnded_)) {
    if (cause->definitions || !problems().empty()) reload();
    {
      const std::lock_guard lock(mutex_);
      unsettled_ = cause->unsettled;
    }
    lookAgain(cause->urgent);
    if (cause->urgent) refreshIfBusy();
  }
  log_.info("stopping");
}

std::vector<Diagnostic> Daemon::reload() {
  const std::lock_guard one(reloading_);
  std::vector<Diagnostic> found;
  try {
    found = scheduler_.reload();
    if (found.empty()) notifier_.use(NotifyTargets::of(scheduler_.project()));
  } catch (const Error& error) {
    found = error.diagnostics();
  } catch (const std::exception& error) {
    found = {{error.what()}};
  }

  const auto render = [&](const std::vector<Diagnostic>& all) {
    return all.empty() ? "" : scheduler_.project()->mask(Error(Fault::Definition, all).render());
  };
  const auto text = render(found);
  if (text != render(problems())) {
    text.empty() ? log_.info("the definitions are valid again")
                 : log_.error("keeping the last good definitions, as one is broken:\n" + text);
  }
  notifier_.observeTrouble("definitions", text);
  const std::lock_guard lock(mutex_);
  problems_ = found;
  board_.touch();
  return found;
}

std::vector<Diagnostic> Daemon::problems() const {
  const std::lock_guard lock(mutex_);
  return problems_;
}

void Daemon::lookAgain(bool urgently) {
  const std::lock_guard lock(mutex_);
  passWanted_ = true;
  if (urgently) yield_ = true;
  wake_.notify_all();
}

// A long transformation holds up the next pass, but not the news of what is stale.
void Daemon::refreshIfBusy() {
  {
    const std::lock_guard lock(mutex_);
    if (!building_ && attending_ == 0) return;
  }
  try {
    const auto partitions = scheduler_.status({});
    const std::lock_guard lock(mutex_);
    if (passWanted_) board_.replace(partitions);  // otherwise a newer plan is on the board
  } catch (const std::exception& error) {
    log_.error(scheduler_.project()->mask(error.what()));
  }
}

void Daemon::attend(const std::function<void()>& work) {
  {
    const std::lock_guard lock(mutex_);
    ++attending_;
    yield_ = true;
  }
  const ScopeExit leave([this] {
    const std::lock_guard lock(mutex_);
    --attending_;
    passWanted_ = true;
    wake_.notify_all();
  });
  work();
}

void Daemon::materializeLater(const Request& request) {
  const std::lock_guard lock(mutex_);
  requests_.push_back(request);
  yield_ = true;
  wake_.notify_all();
}

void Daemon::buildUntilStopped() {
  std::unique_lock lock(mutex_);
  for (auto retryAfter = kFirstRetry;;) {
    wake_.wait(lock, [&] { return stopping_ || !requests_.empty() || (passWanted_ && attending_ == 0); });
    if (stopping_) return;
    Request request{.unattended = true, .settle = options_.settle};
    passWanted_ = !requests_.empty();
    if (requests_.empty()) {
      request.paused.assign(paused_.begin(), paused_.end());
      request.unsettled = unsettled_;
      request.yield = &yield_;
      yield_ = false;
    } else {
      request = std::move(requests_.front());
      requests_.pop_front();
    }

    building_ = true;
    lock.unlock();
    const bool worked = pass(std::move(request));
    lock.lock();
    building_ = false;
    ::eventfd_write(passEnded_.descriptor(), 1);

    // A full disk, say, may get better with no file changing.
    if (!worked) wake_.wait_for(lock, retryAfter, [&] { return stopping_ || yield_; });
    passWanted_ = passWanted_ || !worked;
    retryAfter = worked ? kFirstRetry : std::min(2 * retryAfter, kLongestRetry);
  }
}

bool Daemon::pass(Request request) {
  const auto project = scheduler_.project();
  std::erase_if(request.paused, [&](const std::string& pattern) { return selectionsOf(*project, pattern).empty(); });
  request.cancelled = &stopping_;
  BuildEvents events;
  if (request.unattended) {
    events.planned = [&](const std::vector<PartitionStatus>& partitions) {
      board_.replace(partitions);
      for (const auto& each : partitions) {
        if (each.overdue && each.status == Status::NoData) notifier_.observe(each);  // this build will not help those
      }
    };
  }

  std::string trouble;
  bool exportsArrived = true;
  try {
    const auto outcome = scheduler_.materialize(request, events);
    if (request.unattended && !outcome.cancelled) {
      board_.replace(outcome.partitions);
      for (const auto& each : outcome.partitions) notifier_.observe(each);
      exportsArrived = outcome.exportFailure.empty();
      if (!exportsArrived || !yield_) notifier_.observeTrouble("exports", outcome.exportFailure);
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::Cancelled) trouble = project->mask(error.render());
  } catch (const std::exception& error) {
    trouble = project->mask(error.what());
  }
  if (!trouble.empty()) log_.error("cannot build:\n" + trouble);
  if (!request.unattended) return true;

  ++counters_.passes;
  notifier_.observeTrouble("scheduler", trouble);
  if (!board_.ready()) board_.replace({});
  const std::lock_guard lock(mutex_);
  if (std::exchange(trouble_, trouble) != trouble) board_.touch();
  return trouble.empty() && exportsArrived;
}

std::string Daemon::trouble() const {
  const std::lock_guard lock(mutex_);
  return trouble_;
}

void Daemon::setPaused(std::set<std::string> patterns) {
  saveNameSets(pausedFile(*scheduler_.project()), {{"paused", patterns}});
  paused_ = std::move(patterns);
  passWanted_ = yield_ = true;
  wake_.notify_all();
  board_.touch();
}

void Daemon::pause(const Patterns& patterns) {
  parsePatterns(*scheduler_.project(), patterns, nowInMillis() / 1000);
  const std::lock_guard lock(mutex_);
  auto paused = paused_;
  paused.insert(patterns.begin(), patterns.end());
  if (patterns.empty()) paused.insert("*");
  setPaused(std::move(paused));
}

void Daemon::resume(const Patterns& patterns) {
  const auto project = scheduler_.project();
  const std::lock_guard lock(mutex_);
  auto paused = patterns.empty() ? std::set<std::string>() : paused_;
  for (const auto& pattern : patterns) {
    if (paused.erase(pattern) > 0 && selectionsOf(*project, pattern).empty()) continue;
    const auto resumed = parsePatterns(*project, {pattern}, nowInMillis() / 1000);
    for (const auto& held : std::set(paused)) {
      const auto selections = selectionsOf(*project, held);
      if (selections.empty()) continue;
      if (std::ranges::all_of(selections, [&](const Selection& each) { return covers(resumed, each); })) {
        paused.erase(held);
      } else if (std::ranges::any_of(resumed, [&](const Selection& each) { return covers(selections, each); })) {
        throw Error(Fault::Definition, fmt::format("'{}' is paused as a part of '{}'", pattern, held), {},
                    fmt::format("resume '{}', and pause what is to stay paused", held));
      }
    }
  }
  setPaused(std::move(paused));
}

Patterns Daemon::paused() const {
  const std::lock_guard lock(mutex_);
  return {paused_.begin(), paused_.end()};
}

std::vector<Selection> Daemon::pausedIn(const Project& project) const {
  std::vector<Selection> selections;
  for (const auto& pattern : paused())
    std::ranges::move(selectionsOf(project, pattern), std::back_inserter(selections));
  return selections;
}

}  // namespace drover
