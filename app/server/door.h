// Who may come in. The API runs commands, so it must be safe from other users, and from pages in our user's browser.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/http/message.h"

namespace drover {

struct Door {
  std::string token;
  std::vector<std::string> names;  // by which we may be called, besides `localhost` and numeric addresses
  bool secure = false;             // we speak TLS
  bool proxied = false;            // a proxy does

  void checkAddress(const std::string& address) const;  // throws unless it is safe to listen there

  // Without `needsToken`, only Host and Origin are checked.
  std::optional<http::Response> refuse(const http::Request& request, bool needsToken) const;
};

std::string newToken();

// For every response: the page runs only our own script, and nothing is framed, cached or sniffed.
inline constexpr std::string_view kGuardHeaders =
    "Content-Security-Policy: default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Referrer-Policy: same-origin\r\n"
    "Cache-Control: no-store\r\n";

}  // namespace drover
