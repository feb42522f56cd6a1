// When the daemon looks again: after changes have quietened, and when the calendar says so.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "views/project.h"

namespace drover {

// Gathers a burst of events into one. It is due after a quiet spell, or at the latest some time after the first event.
class Debounce {
 public:
  using Clock = std::chrono::steady_clock;

  Debounce(Clock::duration quiet, Clock::duration longest) : quiet_(quiet), longest_(longest) {}

  void note(Clock::time_point now);
  std::optional<Clock::time_point> dueAt() const;

  // Whether it is due. If the burst is still going on, it will be due again at its end.
  bool take(Clock::time_point now);

 private:
  Clock::duration quiet_, longest_;
  std::optional<Clock::time_point> first_;
  Clock::time_point last_;
};

// The next instant, in seconds, at which time alone may change a status: a new hour or day, or a view's `due`.
std::optional<int64_t> nextCalendarEvent(const Project& project, int64_t now);

}  // namespace drover
