// What the API's routes are made of. openapi.yaml describes each of them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/http/transport.h"
#include "diagnostics/error.h"
#include "system/json.h"

namespace drover {

class Daemon;

struct ApiCall {
  http::Request request;
  std::string rest;  // what follows the route's path and a slash, decoded

  std::vector<std::string> patterns() const;  // none if there is no `rest`
  size_t count(std::string_view parameter, size_t otherwise, size_t most) const;
  bool flag(std::string_view parameter, bool otherwise) const;
  Json body() const { return Json::parse(request.body); }
};

// Thrown for an answer other than 400 (a Fault::Definition error) or 500 (any other).
struct Refused : Error {
  Refused(int status, std::string message) : Error(Fault::Definition, std::move(message)), status(status) {}
  int status;
};

struct ApiRoute {
  std::string method;
  std::string path;  // with `/*` at its end, more may follow

  // On the server's own thread, so it must not block. It may leave the answer to `slow`, which has a thread of its own.
  std::function<std::optional<http::Response>(const ApiCall&)> quick;
  std::function<void(const ApiCall&, http::Reply&)> slow;

  bool open = false;  // it needs no token, as it tells nothing of the project
};

// A slow route that answers with JSON.
ApiRoute jsonRoute(std::string method, std::string path, std::function<Json(const ApiCall&)> answer);

http::Response jsonResponse(const Json& body, int status = 200);

std::vector<ApiRoute> statusRoutes(Daemon& daemon);
std::vector<ApiRoute> viewRoutes(Daemon& daemon);
std::vector<ApiRoute> actionRoutes(Daemon& daemon);
std::vector<ApiRoute> fileRoutes(Daemon& daemon);
std::vector<ApiRoute> editorRoutes(Daemon& daemon);
std::vector<ApiRoute> pageRoutes();

}  // namespace drover
