// `drover daemon`: puts the daemon, its HTTP server and its socket for commands together.
#pragma once

#include <string>
#include <vector>

#include "app/daemon/command_socket.h"
#include "app/daemon/daemon.h"
#include "app/http/transport.h"

namespace drover {

struct ServeOptions {
  DaemonOptions daemon;
  http::ServerOptions server;
  std::vector<std::string> names;  // see Door
  bool proxied = false;
  std::function<CommandServer::Handler(Daemon&)> commands;
};

// Returns after SIGTERM or SIGINT. ApiCall it before any thread starts.
void serve(ServeOptions options);

}  // namespace drover
