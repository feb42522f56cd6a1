// A worker process, seen from the build. A crash, a time-out or a lack of memory in it ends one attempt only.
#pragma once

#include <functional>
#include <optional>

#include "scheduler/running/order.h"
#include "system/process.h"

namespace drover {

struct Supervision {
  std::optional<double> timeout;  // in seconds
  std::function<bool()> isCancelled;
  std::function<void(std::string_view line)> log;
  std::function<void(double)> progress;
};

// It starts with the first order, and again after one that ended it.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  // After a time-out or a cancellation, all processes of the attempt are gone by the time this returns.
  Reply perform(const WorkOrder& order, const Supervision& supervision);

 private:
  void start(const Path& directory);
  ExitStatus stop();
  Reply await(const Supervision& supervision);
  bool readLog(const Supervision& supervision);

  std::optional<Process> process_;
  File socket_;
  File log_;
  std::string unfinishedLine_;
};

}  // namespace drover
