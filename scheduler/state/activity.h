// Which partitions a build is working on, for other threads and commands to see.
#pragma once

#include <map>
#include <string>

#include "scheduler/state/lock.h"
#include "scheduler/status.h"

namespace drover {

// A file of changes that means something only while its writer holds its lock.
class Activity {
 public:
  explicit Activity(const Path& stateFolder) : path_(stateFolder / kFileName) {}

  void note(const PartitionStatus& partition);  // only by whoever holds the lock on builds

  std::map<std::string, Status> read() const;  // those that are transforming or retrying, by name

 private:
  static constexpr const char* kFileName = "activity";

  Path path_;
  File file_;
  Lock lock_;
};

}  // namespace drover
