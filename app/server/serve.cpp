#include "app/server/serve.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "app/server/api.h"
#include "system/scope_exit.h"

namespace drover {
namespace {

constexpr size_t kShortestToken = 16;

File stopSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    const bool nohup = number == SIGHUP && std::signal(number, SIG_DFL) == SIG_IGN;
    if (nohup) {
      std::signal(number, SIG_IGN);
    } else {
      sigaddset(&signals, number);
    }
  }
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return {::signalfd(-1, &signals, SFD_CLOEXEC), "signals"};
}

std::string chooseToken() {
  const char* given = std::getenv("DROVER_TOKEN");
  if (!given) return newToken();
  std::string token = given;
  const bool plain =
      std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~' && !std::string_view("\"<>`").contains(c); });
  if (token.size() < kShortestToken || !plain) {
    throw Error(Fault::Definition,
                fmt::format("DROVER_TOKEN needs {} or more characters, without spaces or quotes", kShortestToken));
  }
  ::unsetenv("DROVER_TOKEN");  // scripts have no need of it
  return token;
}

std::string urlOf(const Door& door, const std::string& address, uint16_t port) {
  std::string host = address == "0.0.0.0" ? "127.0.0.1" : address == "::" ? "::1" : address;
  if (door.secure && !door.names.empty()) host = door.names.front();  // what the certificate is for
  return fmt::format("{}://{}:{}", door.secure ? "https" : "http", host.contains(':') ? "[" + host + "]" : host, port);
}

// The file is private from its first moment, and appears whole.
void writePrivately(const Path& path, std::string_view text) {
  const Path fresh = path.string() + ".new";
  std::filesystem::remove(fresh);
  File::open(fresh, O_WRONLY | O_CREAT | O_EXCL, 0600).write(text);
  std::filesystem::rename(fresh, path);
}

}  // namespace

void serve(ServeOptions options) {
  const Door door{chooseToken(), options.names, !options.server.certificate.empty(), options.proxied};
  door.checkAddress(options.server.address);
  const auto stop = stopSignals();
  Daemon daemon(options.daemon);
  const CommandServer commands(options.daemon.project, options.commands(daemon));

  options.server.commonHeaders = kGuardHeaders;
  http::Server server(options.server);
  const auto url = urlOf(door, options.server.address, server.port());
  const auto card = daemon.scheduler().project()->settings.state / "daemon.json";
  writePrivately(card, Json::object({{"url", url}, {"token", door.token}, {"pid", ::getpid()}}).text() + "\n");
  const ScopeExit withdraw([&] { ::unlink(card.c_str()); });
  server.start(makeApi(daemon, door));

  daemon.log().info(fmt::format("keeping {} up to date", options.daemon.project.root.string()));
  fmt::print("{}/#token={}\n", url, door.token);
  std::fflush(stdout);
  daemon.run(stop);
}

}  // namespace drover
