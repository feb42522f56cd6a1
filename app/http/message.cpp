#include "app/http/message.h"

#include <algorithm>
#include <charconv>

#include "system/ascii.h"
#include "system/json.h"

namespace drover::http {

void Request::setTarget(std::string_view target) {
  const size_t mark = std::min(target.find('?'), target.size());
  path = target.substr(0, mark);
  for (size_t start = mark + 1, end = 0; start < target.size(); start = end + 1) {
    end = std::min(target.find('&', start), target.size());
    std::string pair(target.substr(start, end - start));
    std::ranges::replace(pair, '+', ' ');
    const size_t equals = pair.find('=');
    query[percentDecode(pair.substr(0, equals))] =
        equals == std::string::npos ? "" : percentDecode(pair.substr(equals + 1));
  }
}

std::optional<std::string_view> Request::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

std::optional<std::string> Request::parameter(std::string_view name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::nullopt : std::optional(found->second);
}

Response refusal(int status, std::string_view message) {
  return {status, "application/json", Json::object({{"error", message}}).text()};
}

std::string percentDecode(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    if (text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

std::optional<Url> Url::parse(std::string_view text) {
  Url url;
  url.secure = text.starts_with("https://");
  if (!url.secure && !text.starts_with("http://")) return std::nullopt;
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c == 0x7f; })) return std::nullopt;
  text = text.substr(0, text.find('#')).substr(text.find("//") + 2);

  const size_t end = std::min(text.find_first_of("/?"), text.size());
  url.authority = text.substr(0, end);
  url.target = (text.substr(end).starts_with('/') ? "" : "/") + std::string(text.substr(end));
  const size_t colon = url.authority.ends_with(']') ? std::string::npos : url.authority.rfind(':');
  url.host = url.authority.substr(0, colon);
  url.port = colon != std::string::npos ? url.authority.substr(colon + 1) : url.secure ? "443" : "80";
  if (url.host.starts_with('[') && url.host.ends_with(']')) url.host = url.host.substr(1, url.host.size() - 2);
  url.host = lowerCase(url.host);
  const bool numericPort = !url.port.empty() && url.port.find_first_not_of("0123456789") == std::string::npos;
  if (url.host.empty() || url.host.contains('@') || !numericPort) return std::nullopt;
  return url;
}

}  // namespace drover::http
