// Turns the signals that ask a program to stop into a flag, so that it can clean up first.
#pragma once

#include <atomic>

namespace drover {

// From the first call on, SIGINT, SIGTERM and SIGHUP set the flag. Another, while it is set, ends the process at once.
std::atomic<bool>& interruptFlag();

}  // namespace drover
