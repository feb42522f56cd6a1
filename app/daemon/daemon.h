// Keeps a project up to date. One thread watches files and the clock; another builds. Every call is safe on any thread.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "app/daemon/board.h"
#include "app/daemon/live_logs.h"
#include "app/daemon/log.h"
#include "app/daemon/notifier.h"
#include "scheduler/scheduler.h"

namespace drover {

struct DaemonOptions {
  ProjectOptions project;
  double settle = 0.5;  // seconds that outside data must be left alone before it is read
  bool poll = false;    // instead of inotify
};

// Since the daemon started.
struct DaemonCounters {
  std::atomic<uint64_t> passes = 0, succeeded = 0, failed = 0;
};

class Daemon {
 public:
  explicit Daemon(const DaemonOptions& options);  // throws if a definition is broken, or a daemon runs already

  // Works until `stop` is readable, then cancels the running build and releases all who wait on the board.
  void run(const File& stop);

  Scheduler& scheduler() { return scheduler_; }
  const Board& board() const { return board_; }
  const Log& log() const { return log_; }
  const LiveLogs& liveLogs() const { return liveLogs_; }
  const DaemonCounters& counters() const { return counters_; }
  const std::atomic<bool>& stopping() const { return stopping_; }

  // Reads the definitions again. Gives their mistakes, in which case the last good ones stay in use.
  std::vector<Diagnostic> reload();
  std::vector<Diagnostic> problems() const;
  std::string trouble() const;  // why the last pass could not run at all, if so

  // Runs what a user asked of the scheduler. The daemon's own build makes way for it, and looks again afterwards.
  void attend(const std::function<void()>& work);
  void materializeLater(const Request& request);

  // No patterns mean all. Paused partitions are built only on request.
  void pause(const Patterns& patterns);
  void resume(const Patterns& patterns);
  Patterns paused() const;
  std::vector<Selection> pausedIn(const Project& project) const;

 private:
  void lookAgain(bool urgently);
  void refreshIfBusy();
  void buildUntilStopped();
  bool pass(Request request);
  void note(const PartitionStatus& partition);
  void setPaused(std::set<std::string> patterns);

  DaemonOptions options_;
  Scheduler scheduler_;
  File lock_;
  Log log_;
  Board board_;
  LiveLogs liveLogs_;
  Notifier notifier_;
  DaemonCounters counters_;
  File passEnded_;  // an eventfd: the paths to watch may have changed

  std::mutex reloading_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Diagnostic> problems_;
  std::string trouble_;
  std::set<std::string> paused_;
  std::vector<Path> unsettled_;
  std::deque<Request> requests_;
  size_t attending_ = 0;
  bool building_ = false;
  bool passWanted_ = false;
  std::atomic<bool> yield_ = false;
  std::atomic<bool> stopping_ = false;
};

}  // namespace drover
