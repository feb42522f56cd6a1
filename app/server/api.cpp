#include "app/server/api.h"

#include <memory>

#include "app/editor/answers.h"
#include "app/server/route.h"

namespace drover {
namespace {

constexpr std::string_view kAndMore = "/*";

// What follows the route's path, if `path` is one of its own.
std::optional<std::string_view> restOf(const ApiRoute& route, std::string_view path) {
  if (!route.path.ends_with(kAndMore)) return path == route.path ? std::optional<std::string_view>("") : std::nullopt;
  const std::string_view start(route.path.data(), route.path.size() - kAndMore.size());
  if (path == start) return "";
  if (!path.starts_with(start) || path[start.size()] != '/') return std::nullopt;
  return path.substr(start.size() + 1);
}

class Api {
 public:
  Api(Daemon& daemon, Door door) : daemon_(daemon), door_(std::move(door)) {
    for (const auto& routes : {statusRoutes(daemon), viewRoutes(daemon), actionRoutes(daemon), fileRoutes(daemon),
                               editorRoutes(daemon), pageRoutes()}) {
      routes_.insert(routes_.end(), routes.begin(), routes.end());
    }
  }

  std::optional<http::Response> refuse(const http::Request& request) const {
    const auto* route = find(request);
    if (auto refused = door_.refuse(request, !route || !route->open)) return refused;
    // Without a token, nobody gets to fill our memory with a body.
    const bool hasBody = request.header("transfer-encoding") || request.header("content-length").value_or("0") != "0";
    if (route)
      return route->open && hasBody ? std::optional(http::refusal(400, "this request takes no body")) : std::nullopt;

    std::string allowed;
    for (const auto& each : routes_) {
      if (restOf(each, request.path)) allowed += (allowed.empty() ? "" : ", ") + each.method;
    }
    if (allowed.empty()) return http::refusal(404, "there is no such path; /api/openapi.yaml lists them");
    auto response = http::refusal(405, "this path takes " + allowed);
    response.headers.emplace_back("Allow", allowed);
    return response;
  }

  std::variant<http::Response, http::Task> answer(http::Request request) const {
    const auto& route = *find(request);
    auto rest = http::percentDecode(*restOf(route, request.path));
    if (rest.contains('\0')) return http::refusal(400, "a path cannot hold a zero byte");
    ApiCall call{std::move(request), std::move(rest)};
    try {
      if (auto response = route.quick ? route.quick(call) : std::nullopt) return std::move(*response);
    } catch (const std::exception& error) {
      return failure(error);
    }
    return [this, &route, call = std::move(call)](http::Reply& reply) {
      try {
        route.slow(call, reply);
      } catch (const std::exception& error) {
        reply.send(failure(error));
      }
    };
  }

 private:
  const ApiRoute* find(const http::Request& request) const {
    for (const auto& route : routes_) {
      if (route.method == request.method && restOf(route, request.path)) return &route;
    }
    return nullptr;
  }

  http::Response failure(const std::exception& error) const {
    const auto* refused = dynamic_cast<const Refused*>(&error);
    const auto* ours = dynamic_cast<const Error*>(&error);
    const int status = refused ? refused->status : ours && ours->fault() == Fault::Definition ? 400 : 500;
    return jsonResponse(failureJson(error, *daemon_.scheduler().project()), status);
  }

  Daemon& daemon_;
  Door door_;
  std::vector<ApiRoute> routes_;
};

}  // namespace

http::Handler makeApi(Daemon& daemon, Door door) {
  const auto api = std::make_shared<const Api>(daemon, std::move(door));
  return {[api](const http::Request& request) { return api->refuse(request); },
          [api](http::Request request) { return api->answer(std::move(request)); }};
}

}  // namespace drover
