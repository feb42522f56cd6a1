// How a command line reaches a running daemon: over a Unix socket that only its owner may open, as lines of JSON.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "system/json.h"
#include "views/project.h"

namespace drover {

class CommandServer {
 public:
  using Send = std::function<void(const Json&)>;
  // Runs on a thread of its own. `cancelled` becomes true when the client stops sending, or the daemon stops.
  using Handler = std::function<void(const Json& request, const Send& send, const std::atomic<bool>& cancelled)>;

  CommandServer(const ProjectOptions& project, Handler handler);
  ~CommandServer();

 private:
  struct Client;
  void acceptUntilStopped();

  Path path_;
  Handler handler_;
  File socket_;
  std::atomic<bool> stopping_ = false;
  std::jthread thread_;
};

// Sends a request, and passes on each answer until the daemon has no more. Ctrl-C cancels it. False if no daemon runs.
bool askDaemon(const ProjectOptions& project, const Json& request, const std::function<void(const Json&)>& receive);

}  // namespace drover
