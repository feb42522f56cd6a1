#include "engine/hosts/host.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace drover::hosts {
namespace {

constexpr int kCancelCheckMillis = 100;
constexpr size_t kLongestMessage = size_t{1} << 30;

}  // namespace

Host::Host(const HostProgram& program) : name_(program.name), patience_(program.patience) {
  for (const auto& [name, bytes] : program.files) writeFile(folder_.path() / name, bytes);
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw systemError("cannot start " + name_);
  socket_ = File(ends[0], name_);
  const File theirs(ends[1], name_);
  // A file, not a pipe: the process never waits for us to read it, and its last words outlive it.
  printed_ = File::open(folder_.path() / "printed", O_RDWR | O_CREAT | O_APPEND);

  ProcessOptions options = program.command(folder_.path());
  options.descriptors = {{0, theirs.descriptor()}, {1, printed_.descriptor()}, {2, printed_.descriptor()}};
  try {
    process_.emplace(options);
  } catch (const Error& error) {
    throw Error(Fault::Environment, error.what(), {}, program.whenMissing);
  }
}

Members Host::request(const Message& request, std::string_view subject, Fault fault, Context& context, Arena& arena,
                      const Oracle& oracle) {
  const std::scoped_lock lock(mutex_);
  Members answer({});
  try {
    if (!alive_) throw Error(Fault::Environment, name_ + " is no longer running");
    answer = exchange(request, context, arena, oracle);
  } catch (const Error& error) {
    alive_ = false;  // it is in the middle of a request, at best
    process_->signal(SIGTERM);
    if (error.fault() == Fault::Cancelled) throw;
    throw Error(error.fault(), fmt::format("{}: {}", subject, error.what()), {}, error.diagnostics()[0].hint);
  }
  if (const auto text = takePrinted(); !text.empty()) context.log(text);
  if (answer.next().bytes() == "done") return answer;
  const auto summary = answer.next().bytes();
  throw Error(fault, fmt::format("{}: {}", subject, summary), {}, std::string(answer.next().bytes()));
}

Members Host::exchange(const Message& request, Context& context, Arena& arena, const Oracle& oracle) {
  send(request.view(), context);
  while (true) {
    const auto mark = arena.mark();
    uint32_t size = 0;
    receive(reinterpret_cast<char*>(&size), sizeof size, context);
    char* body = arena.allocate(size);
    receive(body, size, context);
    Members message({body, size});
    const auto verb = message.next().bytes();
    if (verb == "done" || verb == "failed") return Members({body, size});

    Message answer("done", arena);
    try {
      oracle(verb, message, answer);
    } catch (const Error& error) {
      if (error.fault() != Fault::Definition && error.fault() != Fault::Data) throw;
      answer.truncate(0);
      answer.putText("failed");
      answer.putText(error.what());
    }
    send(answer.view(), context);
    arena.rewind(mark);
  }
}

void Host::send(std::string_view body, Context& context) {
  if (body.size() > kLongestMessage) throw Error(Fault::Data, "the arguments of one call exceed 1 GiB");
  const auto size = static_cast<uint32_t>(body.size());
  for (std::string_view rest : {std::string_view(reinterpret_cast<const char*>(&size), sizeof size), body}) {
    while (!rest.empty()) {
      const ssize_t sent = ::send(socket_.descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent >= 0) {
        rest.remove_prefix(sent);
      } else {
        await(POLLOUT, context);
      }
    }
  }
}

void Host::receive(char* into, size_t size, Context& context) {
  while (size > 0) {
    const ssize_t got = ::recv(socket_.descriptor(), into, size, MSG_DONTWAIT);
    if (got == 0) died();
    if (got < 0) {
      await(POLLIN, context);
    } else {
      into += got;
      size -= got;
    }
  }
}

// After a call on the socket that failed.
void Host::await(short event, Context& context) {
  if (errno != EAGAIN && errno != EINTR) died();
  pollfd wanted{socket_.descriptor(), event, 0};
  while (::poll(&wanted, 1, kCancelCheckMillis) <= 0) context.checkCancelled();
}

std::string Host::takePrinted() {
  std::string text(printed_.size() - printedSoFar_, '\0');
  if (!text.empty()) printedSoFar_ += printed_.readAt(printedSoFar_, text.data(), text.size());
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

void Host::died() {
  constexpr size_t kLastWords = 2000;
  const ExitStatus status = process_->wait();
  const std::string text = takePrinted();
  throw Error(Fault::Environment, fmt::format("{} {}", name_, status.describe()), {},
              text.substr(text.size() - std::min(text.size(), kLastWords)));
}

Host::~Host() {
  ::shutdown(socket_.descriptor(), SHUT_WR);
  pollfd closed{socket_.descriptor(), POLLRDHUP, 0};
  ::poll(&closed, 1, static_cast<int>(patience_.count()));
}

std::shared_ptr<Host> HostPool::lease(unsigned most) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(leases_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Host>& mine = leases_[std::this_thread::get_id()];
  if (auto held = mine.lock(); held && held->alive()) return held;

  std::erase_if(hosts_, [](const auto& host) { return !host->alive(); });
  auto idlest = std::ranges::min_element(hosts_, {}, &std::shared_ptr<Host>::use_count);
  if (idlest == hosts_.end() || (idlest->use_count() > 1 && hosts_.size() < most)) {
    idlest = hosts_.insert(hosts_.end(), std::make_shared<Host>(program_));
  }
  // A count of its own, so that the host's count is the number of threads that use it.
  std::shared_ptr<Host> lease(std::make_shared<std::shared_ptr<Host>>(*idlest), idlest->get());
  mine = lease;
  return lease;
}

}  // namespace drover::hosts
