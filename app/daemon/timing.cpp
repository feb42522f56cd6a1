#include "app/daemon/timing.h"

#include <algorithm>
#include <cmath>

namespace drover {

void Debounce::note(Clock::time_point now) {
  if (!first_) first_ = now;
  last_ = now;
}

std::optional<Debounce::Clock::time_point> Debounce::dueAt() const {
  return first_ ? std::optional(std::min(last_ + quiet_, *first_ + longest_)) : std::nullopt;
}

bool Debounce::take(Clock::time_point now) {
  if (!first_ || now < *dueAt()) return false;
  first_ = now < last_ + quiet_ ? std::optional(now) : std::nullopt;
  return true;
}

std::optional<int64_t> nextCalendarEvent(const Project& project, int64_t now) {
  const auto& calendar = project.settings.calendar;
  std::optional<int64_t> next;
  const auto consider = [&](ParameterType type, int64_t delay) {
    const int64_t at = calendar.endOf(type, calendar.resolve(type, "now", now - delay)->first) + delay;
    next = std::min(next.value_or(at), at);
  };
  for (const auto& view : project.views) {
    const auto period = view.shortestPeriod();
    if (!period) continue;
    const auto type = view.parameters[*period].type;
    consider(std::min(type, ParameterType::Date), 0);  // a month's range may end `today-3`
    if (view.due) consider(type, static_cast<int64_t>(std::ceil(*view.due)));
  }
  return next;
}

}  // namespace drover
