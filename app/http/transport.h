// An HTTP/1.1 server and a one-shot client, with or without TLS. Only transport.cpp sees Asio and Beast, which are slow
// to compile.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "app/http/message.h"
#include "system/file.h"

namespace drover::http {

// How a Task answers: with one response, or with a head and then a body in pieces.
class Reply {
 public:
  virtual ~Reply() = default;
  virtual void send(Response response) = 0;
  virtual void beginStream(Response head) = 0;
  virtual bool write(std::string piece) = 0;               // waits for a slow client; false once it is gone
  virtual const std::atomic<bool>& abandoned() const = 0;  // the client hung up, or the server is stopping
};

// Work that may block. It gets a thread of its own.
using Task = std::function<void(Reply&)>;

// Both run on the server's one thread, and must be quick.
struct Handler {
  std::function<std::optional<Response>(const Request&)> refuse;  // sees the head, before any of the body is read
  std::function<std::variant<Response, Task>(Request)> answer;
};

struct Limits {
  size_t headBytes = 16 << 10;
  size_t bodyBytes = 8 << 20;
  size_t connections = 256;
  std::chrono::milliseconds head = std::chrono::seconds(10);  // to send a request's head, TLS handshake included
  std::chrono::milliseconds idle = std::chrono::seconds(60);  // between requests; to send a body; to take any output
};

struct ServerOptions {
  std::string address = "127.0.0.1";
  uint16_t port = 0;  // 0: any free one
  Path certificate;   // PEM; empty: no TLS
  Path key;
  Limits limits;
  std::string commonHeaders;  // whole lines, sent with every response
};

class Server {
 public:
  explicit Server(const ServerOptions& options);  // binds the port
  ~Server();                                      // closes every connection and waits for the tasks

  uint16_t port() const;
  void start(Handler handler);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Gives the answer's status. An https server must have a certificate that the system trusts.
int post(const Url& url, std::string_view json, std::chrono::seconds timeout);

}  // namespace drover::http
