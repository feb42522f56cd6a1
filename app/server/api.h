// The daemon's API and page, as a handler for the HTTP server.
#pragma once

#include "app/daemon/daemon.h"
#include "app/http/transport.h"
#include "app/server/door.h"

namespace drover {

http::Handler makeApi(Daemon& daemon, Door door);

}  // namespace drover
