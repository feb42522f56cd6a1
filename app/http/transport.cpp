#include "app/http/transport.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "diagnostics/error.h"
#include "system/ascii.h"

namespace drover::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr size_t kReadBytes = 32 << 10;
constexpr size_t kUnsentBytes = 1 << 20;  // a stream's writer waits above this
constexpr auto kLinger = std::chrono::seconds(2);

// A socket that may speak TLS. Its callbacks have one type, so that Asio's templates are compiled once.
class Wire {
 public:
  using Done = std::function<void(const error_code&, size_t)>;

  Wire(tcp::socket from, asio::ssl::context* tls) : socket(std::move(from)) {
    if (tls) secure.emplace(socket, *tls);
  }

  void handshake(asio::ssl::stream_base::handshake_type side, Done done) {
    if (!secure) return done({}, 0);
    secure->async_handshake(side, [done = std::move(done)](const error_code& error) { done(error, 0); });
  }
  void read(Done done) {
    if (secure) return secure->async_read_some(asio::buffer(block), std::move(done));
    socket.async_read_some(asio::buffer(block), std::move(done));
  }
  void write(std::string_view bytes, Done done) {
    const asio::const_buffer buffer(bytes.data(), bytes.size());
    if (secure) return secure->async_write_some(buffer, std::move(done));
    socket.async_write_some(buffer, std::move(done));
  }

  tcp::socket socket;
  std::optional<asio::ssl::stream<tcp::socket&>> secure;
  std::array<char, kReadBytes> block;  // what `read` fills
};

class Connection;

// What a server's connections share. Only its thread touches this.
struct Site {
  ServerOptions options;
  Handler handler;
  asio::io_context io{1};
  std::optional<asio::ssl::context> tls;
  std::list<std::shared_ptr<Connection>> connections;
  std::list<std::thread> tasks;
};

// Reads requests and answers them, one at a time. It keeps reading while a task runs, to notice a client that hangs up.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, tcp::socket socket)
      : site_(site), wire_(std::move(socket), site.tls ? &*site.tls : nullptr), timer_(site.io) {}

  void start() {
    expireIn(site_.options.limits.head);
    wire_.handshake(asio::ssl::stream_base::server, [self = shared_from_this()](const error_code& error, size_t) {
      error ? self->close() : self->advance();
    });
  }

  void close() {
    if (std::exchange(phase_, Phase::Closed) == Phase::Closed) return;
    abandon();
    error_code ignored;
    std::ignore = wire_.socket.close(ignored);
    timer_.cancel();
    site_.connections.remove(shared_from_this());
  }

  // When the server is full, the one to close is the least by this: strangers first, then the longest idle.
  std::optional<std::pair<bool, Clock::time_point>> claimToStay() const {
    if (admitted_ && (phase_ == Phase::Body || phase_ == Phase::Answering)) return std::nullopt;
    return std::pair(admitted_, since_);
  }

 private:
  enum class Phase { Head, Body, Answering, Draining, Closed };

  // A task's side of the connection: its calls come from the task's thread.
  class TaskReply : public Reply {
   public:
    explicit TaskReply(std::shared_ptr<Connection> connection) : to_(std::move(connection)) {}

    void send(Response response) override { whole_ = std::move(response); }
    void beginStream(Response head) override {
      streaming_ = true;
      to_->post([to = to_, head = std::move(head)] { to->queue(to->headOf(head, true)); });
    }
    bool write(std::string piece) override {
      std::unique_lock lock(to_->mutex_);
      to_->drained_.wait(lock, [&] { return to_->streamed_ < kUnsentBytes || to_->abandoned_; });
      to_->streamed_ += piece.size();
      if (!piece.empty()) to_->post([to = to_, piece = std::move(piece)] { to->queuePiece(piece); });
      return !to_->abandoned_;
    }
    const std::atomic<bool>& abandoned() const override { return to_->abandoned_; }

    // On the server's thread again, after the task.
    void finish() {
      if (!streaming_) return to_->respond(whole_);
      to_->answered_ = true;
      to_->queuePiece({});
    }

   private:
    std::shared_ptr<Connection> to_;
    Response whole_ = refusal(500, "the request got no answer");
    bool streaming_ = false;
  };

  void post(std::function<void()> work) { asio::post(site_.io, std::move(work)); }

  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    drained_.notify_all();
  }

  // Moving a timer costs a system call, so one that would go off too early is left to go off and be set again.
  void expireIn(Clock::duration time) {
    deadline_ = Clock::now() + time;
    if (!timing_ || deadline_ < timer_.expiry()) setTimer();
  }

  void setTimer() {
    timing_ = true;
    timer_.expires_at(deadline_);
    timer_.async_wait([self = shared_from_this()](const error_code& cancelled) {
      if (cancelled || self->phase_ == Phase::Closed) return;
      self->timing_ = false;
      if (self->phase_ == Phase::Answering && self->sending_.empty()) return;  // a task may take any time
      Clock::now() < self->deadline_ ? self->setTimer() : self->close();
    });
  }

  void advance() {
    while ((phase_ == Phase::Head || phase_ == Phase::Body) && parse()) {
    }
    if (phase_ == Phase::Draining) received_.clear();
    if (phase_ == Phase::Closed) return;
    if (ended_) return phase_ == Phase::Answering ? abandon() : close();
    if (reading_ || (phase_ == Phase::Answering && received_.size() > kReadBytes)) return;
    reading_ = true;
    wire_.read([self = shared_from_this()](const error_code& error, size_t size) {
      self->reading_ = false;
      self->ended_ = error.failed();
      self->received_.append(self->wire_.block.data(), size);
      self->advance();
    });
  }

  // Takes one step through what was received. False when there is no more to do until further bytes come.
  bool parse() {
    if (received_.empty()) return false;
    const auto& limits = site_.options.limits;
    if (!parser_) {
      parser_.emplace();
      parser_->header_limit(limits.headBytes);
      parser_->body_limit(limits.bodyBytes);
      headOnly_ = false;
      if (admitted_) expireIn(limits.head);
    }
    error_code error;
    received_.erase(0, parser_->put(asio::buffer(received_), error));
    const bool unfinished = error == beast::error::need_more;
    if (error == beast::error::body_limit) {
      return reject(refusal(413, fmt::format("a request's body may have at most {} bytes", limits.bodyBytes)));
    }
    if (error == beast::error::header_limit || (unfinished && received_.size() > limits.headBytes)) {
      return reject(refusal(431, fmt::format("a request's head may have at most {} bytes", limits.headBytes)));
    }
    if (unfinished) return false;
    if (error) return reject(refusal(400, "malformed request: " + error.message()));
    if (phase_ == Phase::Head && parser_->is_header_done() && !admit()) return false;
    if (parser_->is_done()) dispatch();
    return true;
  }

  bool admit() {
    const auto& head = parser_->get();
    request_ = {.method = std::string(head.method_string())};
    request_.setTarget(head.target());
    for (const auto& field : head) {
      auto& value = request_.headers[lowerCase(field.name_string())];
      value += (value.empty() ? "" : ", ") + std::string(field.value());
    }
    headOnly_ = request_.method == "HEAD";
    if (headOnly_) request_.method = "GET";
    chunked_ = head.version() >= 11;
    keepAlive_ = chunked_ && parser_->keep_alive();
    if (auto refused = site_.handler.refuse(request_)) return reject(*refused);

    admitted_ = true;
    phase_ = Phase::Body;
    expireIn(site_.options.limits.idle);
    if (!parser_->is_done() && request_.header("expect") == "100-continue") queue("HTTP/1.1 100 Continue\r\n\r\n");
    return true;
  }

  bool reject(const Response& response) {
    phase_ = Phase::Answering;
    keepAlive_ = false;
    respond(response);
    return false;
  }

  void dispatch() {
    phase_ = Phase::Answering;
    request_.body = std::move(parser_->get().body());
    parser_.reset();
    try {
      auto answer = site_.handler.answer(std::move(request_));
      if (const auto* response = std::get_if<Response>(&answer)) return respond(*response);
      startTask(std::move(std::get<Task>(answer)));
    } catch (const std::exception& error) {
      respond(refusal(500, error.what()));
    }
  }

  void startTask(Task task) {
    // Tasks can outlive their connections, so they are counted too.
    if (site_.tasks.size() >= site_.options.limits.connections)
      return respond(refusal(503, "too many requests at once"));
    std::list<std::thread> started(1);
    started.front() = std::thread([self = shared_from_this(), task = std::move(task), thread = started.begin()] {
      const auto reply = std::make_shared<TaskReply>(self);
      try {
        task(*reply);
      } catch (const std::exception& error) {
        reply->send(refusal(500, error.what()));
      }
      self->post([self, reply, thread] {
        thread->join();
        self->site_.tasks.erase(thread);
        reply->finish();
      });
    });
    site_.tasks.splice(site_.tasks.end(), started);
  }

  std::string headOf(const Response& response, bool streamed) const {
    std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}", response.status,
                                   std::string_view(beast::obsolete_reason(beast::int_to_status(response.status))),
                                   site_.options.commonHeaders);
    if (!response.contentType.empty()) head += "Content-Type: " + response.contentType + "\r\n";
    for (const auto& [name, value] : response.headers) head += name + ": " + value + "\r\n";
    if (!keepAlive_) head += "Connection: close\r\n";
    if (streamed) return head + (chunked_ ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
    return head + fmt::format("Content-Length: {}\r\n\r\n", response.body.size());
  }

  void respond(const Response& response) {
    answered_ = true;
    queue(headOnly_ ? headOf(response, false) : headOf(response, false) + response.body);
  }

  // An empty piece ends the stream.
  void queuePiece(const std::string& piece) {
    if (headOnly_) abandon();
    queue(headOnly_ ? "" : chunked_ ? fmt::format("{:x}\r\n{}\r\n", piece.size(), piece) : piece);
  }

  void queue(const std::string& bytes) {
    if (phase_ == Phase::Closed) return;
    queued_ += bytes;
    if (sending_.empty()) send();
  }

  void send() {
    if (sent_ == sending_.size()) {
      sending_ = std::exchange(queued_, {});
      sent_ = 0;
      const std::lock_guard lock(mutex_);
      streamed_ = 0;
      drained_.notify_all();
    }
    if (sending_.empty()) return answered_ ? nextRequest() : void();
    expireIn(site_.options.limits.idle);
    wire_.write(std::string_view(sending_).substr(sent_),
                [self = shared_from_this()](const error_code& error, size_t size) {
                  self->sent_ += size;
                  error || self->phase_ == Phase::Closed ? self->close() : self->send();
                });
  }

  void nextRequest() {
    answered_ = false;
    since_ = Clock::now();
    phase_ = keepAlive_ ? Phase::Head : Phase::Draining;
    // Closing with bytes unread would reset the connection, and the client could lose the answer.
    if (!keepAlive_) ::shutdown(wire_.socket.native_handle(), SHUT_WR);
    expireIn(keepAlive_ ? site_.options.limits.idle : kLinger);
    advance();
  }

  Site& site_;
  Wire wire_;
  Phase phase_ = Phase::Head;
  bool admitted_ = false;  // some request has passed the handler's `refuse`
  Clock::time_point since_ = Clock::now();

  asio::steady_timer timer_;
  Clock::time_point deadline_;
  bool timing_ = false;

  std::string received_;
  bool reading_ = false;
  bool ended_ = false;
  std::optional<beast::request_parser<beast::string_body>> parser_;
  Request request_;
  bool headOnly_ = false;
  bool chunked_ = false;
  bool keepAlive_ = false;

  std::string sending_;
  size_t sent_ = 0;
  std::string queued_;
  bool answered_ = false;  // all of the answer is queued

  // Shared with a task's thread.
  std::mutex mutex_;
  std::condition_variable drained_;
  size_t streamed_ = 0;
  std::atomic<bool> abandoned_ = false;
};

asio::ssl::context tlsContext(asio::ssl::context::method side) {
  asio::ssl::context context(side);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  return context;
}

}  // namespace

struct Server::State : Site {
  tcp::acceptor acceptor{io};
  asio::steady_timer pause{io};
  std::thread thread;

  // Asio's own accept would leave the sockets open in child processes.
  void accept() {
    acceptor.async_wait(tcp::acceptor::wait_read, [this](const error_code& stopped) {
      if (stopped || !acceptor.is_open()) return;
      for (int descriptor = 0; descriptor >= 0;) {
        descriptor = ::accept4(acceptor.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
        if (descriptor >= 0) take(tcp::socket(io, acceptor.local_endpoint().protocol(), descriptor));
      }
      if (errno == EAGAIN) return accept();
      pause.expires_after(std::chrono::milliseconds(50));  // out of descriptors, most likely
      pause.async_wait([this](const error_code&) { accept(); });
    });
  }

  void take(tcp::socket socket) {
    if (connections.size() >= options.limits.connections) {
      std::shared_ptr<Connection> weakest;
      for (const auto& each : connections) {
        if (each->claimToStay() && (!weakest || each->claimToStay() < weakest->claimToStay())) weakest = each;
      }
      if (!weakest) return;
      weakest->close();
    }
    error_code ignored;
    std::ignore = socket.set_option(tcp::no_delay(true), ignored);
    const auto connection = std::make_shared<Connection>(*this, std::move(socket));
    connections.push_back(connection);
    connection->start();
  }
};

Server::Server(const ServerOptions& options) : state_(std::make_unique<State>()) {
  state_->options = options;
  std::string doing = "use the certificate " + options.certificate.string();
  try {
    if (!options.certificate.empty()) {
      state_->tls = tlsContext(asio::ssl::context::tls_server);
      state_->tls->use_certificate_chain_file(options.certificate);
      doing = "use the key " + options.key.string();
      state_->tls->use_private_key_file(options.key, asio::ssl::context::pem);
    }
    doing = fmt::format("listen on {} port {}", options.address, options.port);
    const tcp::endpoint endpoint(asio::ip::make_address(options.address), options.port);
    auto& acceptor = state_->acceptor;
    acceptor.open(endpoint.protocol());
    ::fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    acceptor.bind(endpoint);
    acceptor.listen();
    acceptor.non_blocking(true);
  } catch (const boost::system::system_error& error) {
    throw Error(Fault::Environment, fmt::format("cannot {}: {}", doing, error.code().message()), {},
                error.code() == asio::error::address_in_use ? "choose another with --port; 0 picks a free one" : "");
  }
}

Server::~Server() {
  if (!state_->thread.joinable()) return;
  asio::post(state_->io, std::function<void()>([&state = *state_] {
               state.acceptor.close();
               state.pause.cancel();
               for (const auto& connection : std::list(state.connections)) connection->close();
             }));
  state_->thread.join();
}

uint16_t Server::port() const { return state_->acceptor.local_endpoint().port(); }

void Server::start(Handler handler) {
  state_->handler = std::move(handler);
  state_->accept();
  state_->thread = std::thread([&state = *state_] {
    const auto busy = state.io.get_executor();
    busy.on_work_started();  // so that run_one waits for the tasks' threads
    while (state.acceptor.is_open() || !state.tasks.empty()) {
      try {
        state.io.run_one();
      } catch (const std::exception& error) {
        fmt::print(stderr, "error: a connection failed: {}\n", error.what());
      }
    }
    busy.on_work_finished();
    state.io.run();
  });
}

int post(const Url& url, std::string_view json, std::chrono::seconds timeout) {
  asio::io_context io(1);
  auto tls = tlsContext(asio::ssl::context::tls_client);
  tls.set_default_verify_paths();
  tls.set_verify_mode(asio::ssl::verify_peer);
  Wire wire(tcp::socket(io), url.secure ? &tls : nullptr);
  if (url.secure) {
    SSL_set_tlsext_host_name(wire.secure->native_handle(), url.host.c_str());
    SSL_set1_host(wire.secure->native_handle(), url.host.c_str());
  }

  const auto check = [&](const error_code& error) {
    if (error) throw Error(Fault::Environment, fmt::format("cannot reach {}: {}", url.host, error.message()));
  };
  const auto deadline = Clock::now() + timeout;
  const auto await = [&](const std::function<void(Wire::Done)>& operation) {
    error_code outcome = asio::error::timed_out;
    size_t size = 0;
    operation([&](const error_code& error, size_t bytes) { outcome = error, size = bytes; });
    io.restart();
    io.run_until(deadline);
    check(outcome);
    return size;
  };

  error_code error;
  const auto endpoints = tcp::resolver(io).resolve(url.host, url.port, error);
  check(error);
  await([&](Wire::Done done) {
    asio::async_connect(wire.socket, endpoints,
                        [done](const error_code& failed, const tcp::endpoint&) { done(failed, 0); });
  });
  await([&](Wire::Done done) { wire.handshake(asio::ssl::stream_base::client, std::move(done)); });
  const auto request = fmt::format(
      "POST {} HTTP/1.1\r\nHost: {}\r\nUser-Agent: drover\r\nContent-Type: application/json\r\nContent-Length: {}\r\n"
      "Connection: close\r\n\r\n{}",
      url.target, url.authority, json.size(), json);
  for (std::string_view rest = request; !rest.empty();) {
    rest.remove_prefix(await([&](Wire::Done done) { wire.write(rest, std::move(done)); }));
  }
  beast::response_parser<beast::empty_body> parser;
  for (std::string received; !parser.is_header_done();) {
    received.append(wire.block.data(), await([&](Wire::Done done) { wire.read(std::move(done)); }));
    received.erase(0, parser.put(asio::buffer(received), error));
    if (error != beast::error::need_more) check(error);
  }
  return static_cast<int>(parser.get().result_int());
}

}  // namespace drover::http
