// All that can be asked of a project, for the command line and the daemon. Every call is safe on any thread. Secrets
// are masked in whatever comes back. Bad patterns and definitions throw a Fault::Definition error.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/status.h"
#include "views/project.h"

namespace drover {

using Patterns = std::vector<std::string>;  // none: every view

struct Request {
  Patterns patterns;
  bool force = false;
  bool reexport = false;  // even what was exported already
  unsigned jobs = 0;      // 0: as the project says

  // For a run that no user asked for. It repeats no failure while definition and inputs are the same, and undoes no
  // rollback or drop. A mistake in a script fails that view alone, where it would otherwise be thrown.
  bool unattended = false;
  Patterns paused;              // these are not run; they and their readers are left `waiting`
  double settle = 0;            // so are the readers of outside files that changed less than this many seconds ago
  std::vector<Path> unsettled;  // or that hold one of these files, which are still being written
  const std::atomic<bool>* cancelled = nullptr;
  const std::atomic<bool>* yield = nullptr;  // once true, what runs is finished and nothing more is started
};

// Called one at a time, from any thread, while the build stands still: be quick. Any may be empty.
struct BuildEvents {
  std::function<void(const std::vector<PartitionStatus>&)> planned;  // all partitions concerned, before any runs
  std::function<void(const PartitionStatus&)> changed;
  std::function<void(size_t done, size_t total)> advanced;  // over the partitions that might have to run
  std::function<void(const std::string& partition, double fraction)> progress;
  std::function<void(const std::string& partition, std::string_view line)> log;
  std::function<void(const std::string& partition, std::string_view message)> failed;  // in full, with carets
  std::function<void(std::string_view)> notice;  // such as having to wait for another command
};

struct Outcome {
  std::vector<PartitionStatus> partitions;
  bool failed = false;
  bool badDefinition = false;  // one of the failures was a mistake in a script
  bool cancelled = false;
  std::string exportFailure;  // the first, if any; it does not count as `failed`
};

// Data in the warehouse whose view is gone, or has other parameters now.
struct UndeclaredData {
  std::string view;
  size_t partitions = 0;
};

struct ViewEdge {
  const View* from = nullptr;  // the one that is read
  const View* to = nullptr;
  bool listed = true;  // in `dependsOn` or `outputs`; otherwise found in the script
};

class Scheduler {
 public:
  explicit Scheduler(ProjectOptions options);  // loads the definitions; views may be broken
  ~Scheduler();

  std::shared_ptr<const Project> project() const;

  // Reads the definitions again. If there are mistakes, gives them and keeps the last good definitions.
  std::vector<Diagnostic> reload();

  // These look at the disk afresh, for the matching partitions and all they need: about 5 microseconds each. They
  // change nothing and wait for no build. `status` gives the matching ones only, with the states of a running build.
  std::vector<PartitionStatus> status(const Patterns& patterns);
  std::vector<PartitionStatus> plan(const Request& request);

  // One build runs at a time in a project: this, `rollback`, `adopt` and `drop` wait for their turn.
  Outcome materialize(const Request& request, const BuildEvents& events = {});

  // Stops these in the running build, and gives their number. An unattended run treats that as it does a failure.
  size_t cancel(const Patterns& patterns);

  // These events hear every later build, besides its own. Call it before the first.
  void listen(BuildEvents events);

  // These give the partitions that they changed.
  std::vector<PartitionStatus> invalidate(const Patterns& patterns);
  std::vector<PartitionStatus> rollback(const Patterns& patterns);
  std::vector<PartitionStatus> adopt(const Patterns& patterns, const std::string& from = {});
  std::vector<PartitionStatus> drop(const Patterns& patterns);

  std::vector<UndeclaredData> undeclared();
  std::vector<UndeclaredData> dropUndeclared(const std::vector<std::string>& views);  // none: all

  std::vector<HistoryEntry> history(const Patterns& patterns, size_t limit);  // the newest first
  std::vector<HistoryEntry> logs(const Patterns& patterns, bool allRuns);     // each partition's last run, or all

  // The script that the partition's data was built with.
  std::optional<std::string> builtScript(const std::string& view, const std::string& key);

  // Binds every script once, and gives all mistakes.
  std::vector<Diagnostic> check();

  // The edges point into `project`, which is one that project() gave.
  std::vector<ViewEdge> edges(const std::shared_ptr<const Project>& project);

  // Where a change may make something stale: absolute files and folders (with all below them), which need not exist.
  // Definitions, scripts, the fixed start of each location, sources' folders in the warehouse, and the further files
  // that the last `materialize` saw scripts read.
  std::vector<Path> watchedPaths();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
