// Shows a build as it goes: a line for each result, the runs' logs, and a progress bar below them on a terminal.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

#include "app/cli/project_command.h"

namespace drover {

class BuildDisplay {
 public:
  BuildDisplay(const Console& console, bool listsResults) : console_(console), listsResults_(listsResults) {}
  BuildDisplay(const BuildDisplay&) = delete;
  BuildDisplay& operator=(const BuildDisplay&) = delete;
  ~BuildDisplay() { clearBar(); }

  BuildEvents events();

 private:
  using Clock = std::chrono::steady_clock;

  struct Running {
    Clock::time_point since;
    double fraction = 0;
  };

  void note(const PartitionStatus& partition);
  void noteFailure(const std::string& name, std::string_view message);
  void print(const std::function<void(std::string_view)>& stream, const std::string& text);
  void drawBar();
  void clearBar();

  const Console& console_;
  bool listsResults_;
  std::mutex mutex_;
  std::map<std::string, Running> running_;
  size_t done_ = 0, total_ = 0;
  std::pair<std::string, std::string> lastFailure_;  // a partition, and its message
  std::string bar_;                                  // as it stands on the terminal
};

}  // namespace drover
