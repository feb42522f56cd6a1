// The inside of a worker process.
#pragma once

namespace drover {

// Performs the orders that arrive on the worker's socket. When that closes, it ends itself and all that it started.
[[noreturn]] void serveOrders();

}  // namespace drover
