#include "system/interrupt.h"

#include <csignal>

namespace drover {
namespace {

std::atomic<bool> interrupted = false;  // a signal handler can reach nothing else

void onSignal(int number) {
  if (!interrupted.exchange(true)) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

std::atomic<bool>& interruptFlag() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, onSignal) == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
  return interrupted;
}

}  // namespace drover
