// Child processes, and the pipes to them.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "system/file.h"

namespace drover {

struct Pipe {
  File reading;
  File writing;

  static Pipe open();
};

struct ExitStatus {
  int code = 0;
  int signal = 0;  // the one that ended the process, if any

  bool ok() const { return code == 0 && signal == 0; }
  std::string describe() const;  // "exited with status 3", "was ended by signal 9 (Killed)"
};

struct ProcessOptions {
  std::vector<std::string> arguments;              // the first is looked up on the PATH
  Path directory;                                  // empty: ours
  std::map<std::string, std::string> environment;  // on top of ours
  std::map<int, int> descriptors;                  // the child's number -> our descriptor; 0 to 2 default to ours
  bool ownGroup = false;                           // signals then reach all its descendants
};

// A child that is killed at the end of its scope, unless it was waited for.
class Process {
 public:
  explicit Process(const ProcessOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  void signal(int number) const;
  ExitStatus wait();
  std::optional<ExitStatus> waitFor(std::chrono::milliseconds timeout);  // nothing if it still runs

 private:
  pid_t id_ = 0;
  bool ownGroup_;
};

}  // namespace drover
