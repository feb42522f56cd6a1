#include "app/daemon/lookout.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>

#include "system/paths.h"

namespace drover {
namespace {

using namespace std::chrono_literals;

constexpr auto kPollEvery = 400ms;
constexpr auto kSaving = 60ms;       // an editor's save is several steps
constexpr auto kOpenFileRest = 30s;  // a file that stays open, such as a log, is read after this long without a write
constexpr auto kLongestSleep = 60s;  // the wall clock may be set, or the machine suspended

// A little more than `settle`, so that the scheduler agrees that the files are old enough.
std::chrono::steady_clock::duration quietFor(double settle) {
  return std::chrono::milliseconds(static_cast<int64_t>(settle * 1000)) + 30ms;
}

}  // namespace

Lookout::Lookout(Scheduler& scheduler, double settle, bool poll)
    : scheduler_(scheduler),
      watcher_(kPollEvery, poll),
      definitions_(kSaving, 2s),
      data_(quietFor(settle), quietFor(settle) + 5s),
      published_(quietFor(settle), 60s),
      calendarSince_(nowInMillis() / 1000) {
  aim();
  // What changed before the watch began is found by a first pass, and what was too fresh for that by a second.
  definitions_.note(Clock::now() - kSaving);
  published_.note(Clock::now());
}

bool Lookout::aim() {
  if (auto project = scheduler_.project(); project != project_) {
    project_ = std::move(project);
    scripts_ = {project_->root / "drover.yaml"};
    for (const auto& view : project_->views) {
      if (view.transformation) scripts_.insert(view.transformation->scriptFile);
    }
    calendarEvent_ = nextCalendarEvent(*project_, calendarSince_);
  }
  const auto paths = scheduler_.watchedPaths();
  std::set<Path> targets(paths.begin(), paths.end());
  targets.insert({project_->root / "drover.yaml", project_->root / "views", project_->settings.warehouse});
  return watcher_.watch(targets);
}

void Lookout::sort(const FileChanges& changes, Clock::time_point now) {
  if (changes.unknown) {
    open_.clear();
    definitions_.note(now);
    data_.note(now);
  }
  const auto views = project_->root / "views";
  for (const auto& [path, isOpen] : changes.paths) {
    if (isWithin(path, views) || scripts_.contains(path)) {
      definitions_.note(isOpen ? now + 1s : now);  // unless it is closed before
      continue;
    }
    const auto& warehouse = project_->settings.warehouse;
    (isWithin(path, warehouse) ? published_ : data_).note(now);
    if (isOpen) {
      open_[path] = now;
    } else {
      open_.erase(path);
    }
  }
}

int Lookout::millisToSleep(Clock::time_point now) const {
  auto until = now + kLongestSleep;
  for (const auto& at : {definitions_.dueAt(), data_.dueAt(), published_.dueAt(), watcher_.nextPoll()}) {
    until = std::min(until, at.value_or(until));
  }
  for (const auto& [path, written] : open_) until = std::min(until, written + kOpenFileRest);
  auto millis = std::chrono::ceil<std::chrono::milliseconds>(until - now).count();
  if (calendarEvent_) millis = std::min(millis, (*calendarEvent_ + 1) * 1000 - nowInMillis());
  return static_cast<int>(std::max<int64_t>(millis, 0));
}

std::optional<Lookout::Cause> Lookout::await(const File& stop, const File& passEnded) {
  for (;;) {
    std::array<pollfd, 3> sources = {
        {{stop.descriptor(), POLLIN, 0}, {passEnded.descriptor(), POLLIN, 0}, {watcher_.descriptor(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), millisToSleep(Clock::now()));
    if (sources[0].revents) return std::nullopt;

    // A path that is new to the watch may have changed since the pass looked at it.
    if (eventfd_t passes = 0; ::eventfd_read(passEnded.descriptor(), &passes) == 0 && aim()) data_.note(Clock::now());
    const auto now = Clock::now();
    sort(watcher_.take(), now);

    Cause cause{.definitions = definitions_.take(now)};
    const bool rested = std::erase_if(open_, [&](const auto& file) { return file.second + kOpenFileRest <= now; }) > 0;
    cause.urgent = data_.take(now) || cause.definitions || rested;
    if (const int64_t seconds = nowInMillis() / 1000; calendarEvent_ && seconds > *calendarEvent_) {
      calendarSince_ = seconds;
      calendarEvent_ = nextCalendarEvent(*project_, seconds);
      cause.urgent = true;
    }
    if (!published_.take(now) && !cause.urgent) continue;
    for (const auto& [path, written] : open_) cause.unsettled.push_back(path);
    return cause;
  }
}

}  // namespace drover
