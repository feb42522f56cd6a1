#include "scheduler/running/worker_main.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "scheduler/running/perform.h"
#include "system/descendants.h"

namespace drover {
namespace {

constexpr auto kProgressPause = std::chrono::milliseconds(100);
constexpr int kNudgeMillis = 25;
constexpr uintmax_t kWorthWritingEarly = 4 << 20;

// Has the disk take a large result while it is being computed, so that the sync before publishing finds little left.
class WriteBehind {
 public:
  void watch(const std::vector<JobOutput>& outputs) {
    const std::scoped_lock lock(mutex_);
    folders_.assign_range(outputs | std::views::transform(&JobOutput::folder));
  }

  void nudge() {
    std::unique_lock lock(mutex_);
    const std::vector<Path> folders = folders_;
    lock.unlock();
    std::error_code error;
    for (const Path& folder : folders) {
      std::filesystem::directory_iterator entry(folder, error);
      for (int seen = 0; !error && entry != end(entry) && seen < kMostFiles; entry.increment(error), ++seen) {
        const uintmax_t whole = entry->file_size(error) / kWorthWritingEarly * kWorthWritingEarly;
        if (error || whole == 0) continue;
        const File file(::open(entry->path().c_str(), O_RDONLY | O_CLOEXEC), {});
        ::sync_file_range(file.descriptor(), 0, static_cast<off_t>(whole), SYNC_FILE_RANGE_WRITE);
      }
    }
  }

 private:
  static constexpr int kMostFiles = 64;

  std::mutex mutex_;
  std::vector<Path> folders_;
};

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
              [&socket, told = std::chrono::steady_clock::now()](double fraction) mutable {
                const auto now = std::chrono::steady_clock::now();
                if (now - told < kProgressPause) return;
                told = now;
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
  WriteBehind writeBehind;
  std::thread([&] {
    for (pollfd hangUp{kWorkerSocket, POLLRDHUP}; ::poll(&hangUp, 1, kNudgeMillis) <= 0;) writeBehind.nudge();
    hungUp = true;
    if (busy) endAll(temporary.path());
  }).detach();

  {
    Performer performer;
    while (auto order = receiveOrder(socket)) {
      busy = true;
      if (hungUp) break;
      writeBehind.watch(order->setup.outputs);
      order->setup.observer = observerFor(socket);
      order->setup.settings.temporary = temporary.path();
      Reply reply;
      try {
        reply = performer.perform(std::move(*order));
      } catch (const std::exception&) {
        reply.failure = Failure::ofCurrentException();
      }
      writeBehind.watch({});
      busy = false;
      sendReply(socket, reply);
    }
  }
  endAll(temporary.path());
}

}  // namespace drover
