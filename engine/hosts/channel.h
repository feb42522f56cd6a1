// A socket that carries the messages of wire.h.
#pragma once

#include <optional>
#include <string_view>

#include "engine/runtime/context.h"
#include "engine/values/value.h"

namespace drover::hosts {

// While they wait, both calls notice when the job is cancelled.
class Channel {
 public:
  Channel() = default;
  explicit Channel(File socket) : socket_(std::move(socket)) {}

  // Each fails if the other end has gone.
  [[nodiscard]] bool send(std::string_view message, const Context& context);
  std::optional<Members> receive(Arena& arena, const Context& context);

  // Tells the other end that nothing more will come, and waits at most this long for it to go.
  void hangUp(int millis);

 private:
  bool read(char* into, size_t size, const Context& context);
  bool canRetry(short event, const Context& context);

  File socket_;
};

}  // namespace drover::hosts
