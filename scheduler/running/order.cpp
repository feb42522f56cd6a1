#include "scheduler/running/order.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <cerrno>

#include "engine/tables/packing.h"
#include "scheduler/status.h"

namespace drover {

static void members(SourceText& s, auto& visit) { visit(s.name, s.text, s.firstLine, s.indent); }
static void members(std::shared_ptr<const SourceText>& source, Packer& visit) {
  visit(source != nullptr);
  if (source) visit(*source);
}
static void members(std::shared_ptr<const SourceText>& source, Unpacker& visit) {
  std::optional<SourceText> text;
  visit(text);
  if (text) source = std::make_shared<const SourceText>(std::move(*text));
}
static void members(Span& s, auto& visit) { visit(s.source, s.offset, s.length); }
static void members(BoundScript& s, auto& visit) {
  visit(s.kind, s.source, s.folder, s.parameters, s.values, s.numbers, s.locations);
}
static void members(JobSetup& setup, auto& visit) {
  Settings& s = setup.settings;
  visit(s.directory, s.properties, s.mounts, s.threads, s.memory, setup.engine, setup.outputs);
}
static void members(BoundCheck& c, auto& visit) {
  visit(c.output, c.check.kind, c.check.columns, c.check.rows, c.check.span, c.query);
}
static void members(WorkOrder& o, auto& visit) {
  visit(o.script, o.setup, o.timezone, o.tables, o.deletions, o.checks, o.span, o.shipment);
}
static void members(Failure& f, auto& visit) { visit(f.fault, f.summary, f.details); }
static void members(WrittenOutput& o, auto& visit) { visit(o.layout, o.rows, o.rowHash, o.files); }
static void members(Reply& r, auto& visit) { visit(r.progress, r.failure, r.outputs, r.filesRead); }

namespace {

bool sendMessage(const File& socket, const auto& message) {
  std::string bytes = pack(Bits64(), message);
  bytes.replace(0, sizeof(Bits64), pack(Bits64{bytes.size() - sizeof(Bits64)}));
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = ::send(socket.descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return true;
}

std::optional<std::string> receiveBytes(const File& socket, size_t count) {
  std::string bytes(count, '\0');
  for (size_t at = 0; at < count;) {
    const ssize_t received = ::recv(socket.descriptor(), bytes.data() + at, count - at, MSG_WAITALL);
    if (received == 0 || (received < 0 && errno != EINTR)) return std::nullopt;
    at += std::max<ssize_t>(received, 0);
  }
  return bytes;
}

template <class Message>
std::optional<Message> receiveMessage(const File& socket) {
  const auto size = receiveBytes(socket, sizeof(Bits64));
  const auto bytes = size ? receiveBytes(socket, unpack<Bits64>(*size).value) : std::nullopt;
  return bytes ? std::optional(unpack<Message>(*bytes)) : std::nullopt;
}

}  // namespace

Failure Failure::of(const Error& error) { return {error.fault(), summaryOf(error), error.render()}; }

Failure Failure::ofCurrentException() {
  try {
    throw;
  } catch (const Error& error) {
    return of(error);
  } catch (const std::bad_alloc&) {
    return of(Error(Fault::Environment, "out of memory"));
  } catch (const std::exception& error) {
    return of(Error(Fault::Environment, error.what()));
  }
}

bool sendOrder(const File& socket, const WorkOrder& order) { return sendMessage(socket, order); }
bool sendReply(const File& socket, const Reply& reply) { return sendMessage(socket, reply); }
std::optional<WorkOrder> receiveOrder(const File& socket) { return receiveMessage<WorkOrder>(socket); }
std::optional<Reply> receiveReply(const File& socket) { return receiveMessage<Reply>(socket); }

}  // namespace drover
