#include "scheduler/state/activity.h"

#include <fmt/format.h>

#include "diagnostics/error.h"

namespace drover {

void Activity::note(const PartitionStatus& partition) {
  if (!partition.ran) return;
  try {
    if (!lock_) {
      file_ = File::create(path_);
      lock_ = Lock::take(path_, Lock::Mode::Exclusive);
    }
    file_.write(fmt::format("{}{}\n", static_cast<int>(partition.status), partition.name()));
  } catch (const Error&) {
    return;  // on a full disk, it is merely shown as stale
  }
}

std::map<std::string, Status> Activity::read() const {
  std::map<std::string, Status> active;
  if (!Lock::isHeld(path_)) return active;
  const std::string changes = readFile(path_);
  for (const auto line : std::views::split(changes, '\n')) {
    if (line.empty()) continue;
    const auto status = static_cast<Status>(line.front() - '0');
    const std::string name(line.begin() + 1, line.end());
    active.erase(name);
    if (status == Status::Transforming || status == Status::Retrying) active.emplace(name, status);
  }
  return active;
}

}  // namespace drover
