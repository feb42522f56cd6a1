// What is the same for every project: the page's files and the API's description.
#include "app/server/route.h"

namespace drover {

extern const std::string_view kPageHtml, kPageScript, kPageStyle, kOpenApi;

std::vector<ApiRoute> pageRoutes() {
  const auto fixed = [](std::string path, const std::string& type, std::string_view body, bool open) {
    const auto answer = [type, body](const ApiCall&) {
      return http::Response{200, type + "; charset=utf-8", std::string(body)};
    };
    return ApiRoute{"GET", std::move(path), answer, {}, open};
  };
  return {
      // A browser cannot send the token until the page's script runs.
      fixed("/", "text/html", kPageHtml, true),
      fixed("/main.js", "text/javascript", kPageScript, true),
      fixed("/main.css", "text/css", kPageStyle, true),
      fixed("/api/openapi.yaml", "application/yaml", kOpenApi, false),
  };
}

}  // namespace drover
