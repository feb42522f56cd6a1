#include "app/server/route.h"

#include <fmt/format.h>

#include <charconv>

namespace drover {

std::vector<std::string> ApiCall::patterns() const {
  return rest.empty() ? std::vector<std::string>() : std::vector{rest};
}

size_t ApiCall::count(std::string_view parameter, size_t otherwise, size_t most) const {
  const auto text = request.parameter(parameter);
  if (!text) return otherwise;
  size_t value = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
  if (error != std::errc() || end != text->data() + text->size() || value > most) {
    throw Refused(400, fmt::format("`{}` is a whole number from 0 to {}", parameter, most));
  }
  return value;
}

bool ApiCall::flag(std::string_view parameter, bool otherwise) const {
  const auto text = request.parameter(parameter);
  if (!text) return otherwise;
  if (*text == "false" || *text == "0") return false;
  if (*text == "true" || *text == "1" || text->empty()) return true;
  throw Refused(400, fmt::format("`{}` is true or false", parameter));
}

ApiRoute jsonRoute(std::string method, std::string path, std::function<Json(const ApiCall&)> answer) {
  return {
      std::move(method), std::move(path), {}, [answer = std::move(answer)](const ApiCall& call, http::Reply& reply) {
        reply.send(jsonResponse(answer(call)));
      }};
}

http::Response jsonResponse(const Json& body, int status) { return {status, "application/json", body.text()}; }

}  // namespace drover
