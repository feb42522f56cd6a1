#include "scheduler/running/worker_main.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "scheduler/running/perform.h"
#include "system/descendants.h"

namespace drover {
namespace {

constexpr double kProgressStep = 0.01;

[[noreturn]] void endAll(const Path& temporary) {
  endDescendants();
  std::error_code ignored;
  std::filesystem::remove_all(temporary, ignored);
  ::_exit(0);
}

// The build reads our standard error, and that of our children, as the run's log.
void writeLog(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

Observer observerFor(const File& socket) {
  return {.output = writeLog,
          .log = [](std::string_view message) { writeLog(std::string(message) + "\n"); },
          .progress =
              [&socket, told = 0.0](double fraction) mutable {
                if (fraction >= 1 || fraction < told + kProgressStep) return;
                told = fraction;
                sendReply(socket, {.progress = fraction});
              }};
}

}  // namespace

void serveOrders() {
  struct stat facts{};
  if (::fstat(kWorkerSocket, &facts) != 0 || !S_ISSOCK(facts.st_mode)) {
    throw Error(Fault::Definition, "only drover itself starts a worker");
  }
  const File socket(kWorkerSocket, "the worker's socket");
  ::fcntl(kWorkerSocket, F_SETFD, FD_CLOEXEC);
  std::signal(SIGPIPE, SIG_IGN);
  adoptOrphans();
  const TemporaryFolder temporary;

  std::atomic<bool> busy = false, hungUp = false;
  std::thread([&] {
    for (pollfd hangUp{kWorkerSocket, POLLRDHUP}; ::poll(&hangUp, 1, -1) <= 0;) {
    }
    hungUp = true;
    if (busy) endAll(temporary.path());
  }).detach();

  {
    Performer performer;
    while (auto order = receiveOrder(socket)) {
      busy = true;
      if (hungUp) break;
      order->setup.observer = observerFor(socket);
      order->setup.settings.temporary = temporary.path();
      Reply reply;
      try {
        reply = performer.perform(std::move(*order));
      } catch (const std::exception&) {
        reply.failure = Failure::ofCurrentException();
      }
      busy = false;
      sendReply(socket, reply);
    }
  }
  endAll(temporary.path());
}

}  // namespace drover
