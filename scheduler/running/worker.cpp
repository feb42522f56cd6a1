#include "scheduler/running/worker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>

namespace drover {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kTickMillis = 50;
constexpr auto kTimeToEnd = std::chrono::seconds(10);
constexpr size_t kLongestLine = 1 << 20;
constexpr size_t kPipeBytes = 64 << 10;

Reply failure(Fault fault, std::string message) { return {.failure = Failure::of(Error(fault, std::move(message)))}; }

}  // namespace

void Worker::start(const Path& directory) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw systemError("cannot start a worker");
  socket_ = File(ends[0], "a worker's socket");
  const File theirs(ends[1], "a worker's socket");
  const File nothing = File::openForReading("/dev/null");
  Pipe log = Pipe::open();
  log_ = std::move(log.reading);
  ::fcntl(log_.descriptor(), F_SETFL, O_NONBLOCK);
  process_.emplace(ProcessOptions{.arguments = {"/proc/self/exe", std::string(kWorkerCommand)},
                                  .directory = directory,
                                  .descriptors = {{STDIN_FILENO, nothing.descriptor()},
                                                  {STDOUT_FILENO, log.writing.descriptor()},
                                                  {STDERR_FILENO, log.writing.descriptor()},
                                                  {kWorkerSocket, theirs.descriptor()}},
                                  .ownGroup = true});
}

// The worker itself can reach those of its descendants that left its group, so it gets the first turn.
ExitStatus Worker::stop() {
  if (!process_) return {};
  ::shutdown(socket_.descriptor(), SHUT_WR);
  pollfd gone{socket_.descriptor(), POLLRDHUP};
  for (const auto deadline = Clock::now() + kTimeToEnd;
       ::poll(&gone, 1, kTickMillis) <= 0 && Clock::now() < deadline;) {
    process_->signal(SIGCONT);
  }
  process_->signal(SIGKILL);
  const ExitStatus status = process_->wait();
  process_.reset();
  return status;
}

// Gives false at the log's end.
bool Worker::readLog(const Supervision& supervision) {
  std::array<char, kPipeBytes> block;  // NOLINT(*-member-init): it is read into
  const ssize_t count = ::read(log_.descriptor(), block.data(), block.size());
  if (count <= 0) return count < 0;
  unfinishedLine_.append(block.data(), count);
  std::string_view rest = unfinishedLine_;
  for (size_t end = 0; (end = rest.find('\n')) != rest.npos; rest.remove_prefix(end + 1))
    supervision.log(rest.substr(0, end));
  if (rest.size() > kLongestLine) supervision.log(std::exchange(rest, {}));
  unfinishedLine_ = std::string(rest);
  return true;
}

Reply Worker::await(const Supervision& supervision) {
  const auto started = Clock::now();
  for (std::array<pollfd, 2> watched{{{socket_.descriptor(), POLLIN}, {log_.descriptor(), POLLIN}}};;) {
    const bool any = ::poll(watched.data(), watched.size(), kTickMillis) > 0;
    if (any && watched[1].revents != 0 && !readLog(supervision)) watched[1].fd = -1;
    if (any && watched[0].revents != 0) {
      auto reply = receiveReply(socket_);
      if (!reply) return failure(Fault::Environment, "its worker process " + stop().describe());
      if (!reply->progress) return std::move(*reply);
      supervision.progress(*reply->progress);
    }
    if (supervision.isCancelled()) {
      stop();
      return failure(Fault::Cancelled, "cancelled");
    }
    if (supervision.timeout && std::chrono::duration<double>(Clock::now() - started).count() > *supervision.timeout) {
      stop();
      return failure(Fault::Environment, fmt::format("timed out after {:g} s", *supervision.timeout));
    }
  }
}

Reply Worker::perform(const WorkOrder& order, const Supervision& supervision) {
  if (!process_ || !sendOrder(socket_, order)) {
    stop();
    start(order.setup.settings.directory);
    sendOrder(socket_, order);
  }
  Reply reply = await(supervision);
  readLog(supervision);
  if (!unfinishedLine_.empty()) supervision.log(std::exchange(unfinishedLine_, {}));
  return reply;
}

}  // namespace drover
