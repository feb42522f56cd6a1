#include "engine/hosts/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "diagnostics/error.h"

namespace drover::hosts {
namespace {

constexpr int kCancelCheckMillis = 100;
constexpr size_t kLongestMessage = size_t{1} << 30;

}  // namespace

bool Channel::send(std::string_view message, const Context& context) {
  if (message.size() > kLongestMessage) throw Error(Fault::Data, "a row is larger than 1 GiB");
  const auto size = static_cast<uint32_t>(message.size());
  for (std::string_view rest : {std::string_view(reinterpret_cast<const char*>(&size), sizeof size), message}) {
    while (!rest.empty()) {
      const ssize_t sent = ::send(socket_.descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && !canRetry(POLLOUT, context)) return false;
      if (sent > 0) rest.remove_prefix(sent);
    }
  }
  return true;
}

std::optional<Members> Channel::receive(Arena& arena, const Context& context) {
  uint32_t size = 0;
  if (!read(reinterpret_cast<char*>(&size), sizeof size, context)) return {};
  char* body = arena.allocate(size);
  if (!read(body, size, context)) return {};
  return Members({body, size});
}

void Channel::hangUp(int millis) {
  ::shutdown(socket_.descriptor(), SHUT_WR);
  pollfd closed{socket_.descriptor(), POLLRDHUP, 0};
  ::poll(&closed, 1, millis);
}

bool Channel::read(char* into, size_t size, const Context& context) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = ::recv(socket_.descriptor(), into + done, size - done, MSG_DONTWAIT);
    if (got == 0 || (got < 0 && !canRetry(POLLIN, context))) return false;
    if (got > 0) done += got;
  }
  return true;
}

bool Channel::canRetry(short event, const Context& context) {
  if (errno != EAGAIN && errno != EINTR) return false;
  pollfd wanted{socket_.descriptor(), event, 0};
  while (::poll(&wanted, 1, kCancelCheckMillis) <= 0) context.checkCancelled();
  return true;
}

}  // namespace drover::hosts
