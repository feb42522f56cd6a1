// HTTP requests and responses, as plain values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace drover::http {

struct Request {
  std::string method;
  std::string path;                                         // as sent: still percent-encoded
  std::map<std::string, std::string, std::less<>> query;    // decoded
  std::map<std::string, std::string, std::less<>> headers;  // names in lower case; repeats joined by commas
  std::string body;

  void setTarget(std::string_view target);  // fills in `path` and `query`
  std::optional<std::string_view> header(std::string_view name) const;
  std::optional<std::string> parameter(std::string_view name) const;
};

struct Response {
  int status = 200;
  std::string contentType;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

// {"error": message}
Response refusal(int status, std::string_view message);

// A `%` that no two hex digits follow stands for itself.
std::string percentDecode(std::string_view text);

struct Url {
  bool secure = false;
  std::string host;       // in lower case, and without an IPv6 address's brackets
  std::string port;       // the scheme's, if none was given
  std::string authority;  // host and port as written
  std::string target;

  static std::optional<Url> parse(std::string_view text);  // http and https only
};

}  // namespace drover::http
