#include "app/daemon/command_socket.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <list>
#include <mutex>

#include "system/line_reader.h"
#include "system/scope_exit.h"

namespace drover {
namespace {

constexpr timeval kSendTimeout{30, 0};  // a suspended client must not hold up the build for ever

Path socketPath(const ProjectOptions& project) {
  return project.root / ".drover" /
         (project.environment.empty() ? "daemon.sock" : "daemon-" + project.environment + ".sock");
}

// An address holds about 100 bytes, so the socket's folder is named by a descriptor.
bool attach(const File& socket, const Path& path, int (*bindOrConnect)(int, const sockaddr*, socklen_t)) {
  const File folder(::open(path.parent_path().c_str(), O_PATH | O_CLOEXEC), path.parent_path());
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", folder.descriptor(),
                   path.filename().string());
  return folder && bindOrConnect(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

File newSocket() { return {::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "the daemon's socket"}; }

// For the signal handler, which can take no argument.
volatile std::sig_atomic_t interruptible = -1;

}  // namespace

struct CommandServer::Client {
  File socket;
  std::atomic<bool> done = false;
  std::jthread thread;

  void serve(const Handler& handler) {
    LineReader lines(socket);
    const auto request = lines.next();
    if (!request) return;
    std::atomic<bool> cancelled = false;
    std::mutex sending;
    const Send send = [&](const Json& answer) {
      const std::lock_guard lock(sending);
      const auto line = answer.text() + "\n";
      const auto sent = ::send(socket.descriptor(), line.data(), line.size(), MSG_NOSIGNAL);
      if (sent != static_cast<ssize_t>(line.size())) ::shutdown(socket.descriptor(), SHUT_RDWR);
    };
    const auto parsed = Json::parse(*request);
    const std::jthread hangUp([&] {
      char byte = 0;
      while (::recv(socket.descriptor(), &byte, 1, 0) > 0) {
      }
      cancelled = true;
    });
    const ScopeExit end([&] { ::shutdown(socket.descriptor(), SHUT_RDWR); });
    handler(parsed, send, cancelled);
  }
};

CommandServer::CommandServer(const ProjectOptions& project, Handler handler)
    : path_(socketPath(project)), handler_(std::move(handler)), socket_(newSocket()) {
  std::filesystem::remove(path_);  // a killed daemon's; the caller holds the lock
  if (!attach(socket_, path_, ::bind) || ::chmod(path_.c_str(), 0600) != 0 ||
      ::listen(socket_.descriptor(), SOMAXCONN) != 0) {
    throw systemError("cannot listen on " + path_.string());
  }
  thread_ = std::jthread([this] { acceptUntilStopped(); });
}

CommandServer::~CommandServer() {
  ::unlink(path_.c_str());
  stopping_ = true;
  ::shutdown(socket_.descriptor(), SHUT_RDWR);
}

void CommandServer::acceptUntilStopped() {
  std::list<Client> clients;
  while (!stopping_) {
    File socket(::accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a command's socket");
    std::erase_if(clients, [](const Client& client) { return client.done.load(); });
    if (!socket) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
    ::setsockopt(socket.descriptor(), SOL_SOCKET, SO_SNDTIMEO, &kSendTimeout, sizeof kSendTimeout);
    auto& client = clients.emplace_back(std::move(socket));
    client.thread = std::jthread([this, &client] {
      try {
        client.serve(handler_);
      } catch (const std::exception& error) {
        fmt::print(stderr, "error: a command's connection failed: {}\n", error.what());
      }
      ::shutdown(client.socket.descriptor(), SHUT_RDWR);
      client.done = true;
    });
  }
  for (const auto& client : clients) ::shutdown(client.socket.descriptor(), SHUT_RD);
}

bool askDaemon(const ProjectOptions& project, const Json& request, const std::function<void(const Json&)>& receive) {
  const auto socket = newSocket();
  if (!attach(socket, socketPath(project), ::connect)) {
    if (errno == EACCES) throw systemError("cannot reach the daemon, which another user runs");
    return false;
  }
  socket.write(request.text() + "\n");

  // The first signal ends our half of the connection, so that the daemon cancels and still reports. A second ends us.
  interruptible = socket.descriptor();
  struct sigaction action{};
  action.sa_handler = [](int) { ::shutdown(interruptible, SHUT_WR); };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);

  for (LineReader lines(socket); const auto line = lines.next();) receive(Json::parse(*line));
  return true;
}

}  // namespace drover
