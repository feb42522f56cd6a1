// What the running transformations have printed so far. The scheduler has a log only once its run has ended.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "scheduler/running/run_log.h"

namespace drover {

class LiveLogs {
 public:
  void add(const std::string& partition, std::string_view line) {
    const std::lock_guard lock(mutex_);
    logs_[partition].add(line);
  }

  void end(const std::string& partition) {
    const std::lock_guard lock(mutex_);
    logs_.erase(partition);
  }

  std::optional<std::string> find(const std::string& partition) const {
    const std::lock_guard lock(mutex_);
    const auto found = logs_.find(partition);
    return found == logs_.end() ? std::nullopt : std::optional(found->second.text());
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, RunLog> logs_;
};

}  // namespace drover
