// Notices changes to files.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "system/file.h"

namespace drover {

struct FileChanges {
  std::map<Path, bool> paths;  // each with whether its writer still has it open
  bool unknown = false;        // events were lost, so anything may have changed
};

// Uses inotify, and looks again now and then where that is not to be had: on network file systems, which report no
// other machine's writes, and past the kernel's limit on watches. One thread uses it.
class Watcher {
 public:
  using Clock = std::chrono::steady_clock;

  Watcher(std::chrono::milliseconds pollEvery, bool alwaysPoll);
  ~Watcher();

  // Each target is an absolute file or folder, which need not exist yet. All that lies below it counts,
  // except for hidden files and editors' backups. False if these are the targets already.
  bool watch(const std::set<Path>& targets);

  int descriptor() const;                             // readable when `take` has news; -1 without inotify
  std::optional<Clock::time_point> nextPoll() const;  // when to call `take` even so
  FileChanges take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
