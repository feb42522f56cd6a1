#include "app/server/door.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>

#include "diagnostics/error.h"
#include "system/ascii.h"

namespace drover {
namespace {

bool isNumeric(const std::string& host) {
  in6_addr parsed{};
  return ::inet_pton(host.contains(':') ? AF_INET6 : AF_INET, host.c_str(), &parsed) == 1;
}

bool isLoopback(const std::string& address) {
  in6_addr parsed{};
  if (::inet_pton(AF_INET6, address.c_str(), &parsed) == 1) return IN6_IS_ADDR_LOOPBACK(&parsed);
  return address.starts_with("127.");
}

bool carries(std::string_view authorization, std::string_view token) {
  constexpr std::string_view kScheme = "bearer ";
  if (!equalsIgnoringCase(authorization.substr(0, kScheme.size()), kScheme)) return false;
  const auto given = trimmed(authorization.substr(kScheme.size()));
  return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

}  // namespace

void Door::checkAddress(const std::string& address) const {
  if (!isNumeric(address)) throw Error(Fault::Definition, "'" + address + "' is not an IP address");
  if (isLoopback(address) || secure || proxied) return;
  throw Error(Fault::Definition, "listening on " + address + " needs TLS, or the token would travel in the clear", {},
              "give --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS");
}

std::optional<http::Response> Door::refuse(const http::Request& request, bool needsToken) const {
  // Another site's name that resolves to us would make that site's scripts same-origin with our page.
  const std::string scheme = secure ? "https://" : "http://";
  const auto host = http::Url::parse(scheme + std::string(request.header("host").value_or("")));
  if (!host || host->authority != request.header("host")) return http::refusal(400, "the request needs one valid Host");
  const bool byAddress = isNumeric(host->host) && (secure || proxied || isLoopback(host->host));
  if (host->host != "localhost" && !byAddress && !std::ranges::contains(names, host->host)) {
    return http::refusal(403, "the daemon does not go by this Host; it can be started with --name");
  }

  if (const auto given = request.header("origin")) {
    const auto origin = http::Url::parse(*given);
    const bool same = origin && origin->secure == secure && origin->host == host->host && origin->port == host->port;
    const bool viaProxy = origin && proxied && origin->secure && std::ranges::contains(names, origin->host);
    if (!same && !viaProxy) return http::refusal(403, "requests from other sites' pages are refused");
  }

  if (!needsToken || carries(request.header("authorization").value_or(""), token)) return std::nullopt;
  auto response = http::refusal(401, "send `Authorization: Bearer TOKEN`, with the token from .drover/daemon.json");
  response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

std::string newToken() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error(Fault::Environment, "cannot make a random token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace drover
