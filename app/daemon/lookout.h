// Waits for a reason to plan again: files that have changed and settled, or the calendar.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "app/daemon/timing.h"
#include "app/daemon/watcher.h"
#include "scheduler/scheduler.h"

namespace drover {

class Lookout {
 public:
  struct Cause {
    bool definitions = false;     // they must be read again
    bool urgent = false;          // false for what may be only the echo of our own publishing
    std::vector<Path> unsettled;  // files that a writer still has open
  };

  Lookout(Scheduler& scheduler, double settle, bool poll);

  // Nothing once `stop` is readable. The eventfd `passEnded` says that there may be other paths to watch.
  std::optional<Cause> await(const File& stop, const File& passEnded);

 private:
  using Clock = std::chrono::steady_clock;

  bool aim();
  void sort(const FileChanges& changes, Clock::time_point now);
  int millisToSleep(Clock::time_point now) const;

  Scheduler& scheduler_;
  Watcher watcher_;
  Debounce definitions_, data_, published_;
  std::map<Path, Clock::time_point> open_;  // with the last write
  std::shared_ptr<const Project> project_;
  std::set<Path> scripts_;
  std::optional<int64_t> calendarEvent_;
  int64_t calendarSince_;  // when time last counted as a cause, in seconds
};

}  // namespace drover
