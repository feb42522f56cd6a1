// All that reads data or runs users' code. Each request becomes a job in a child process.
#include <fmt/format.h>

#include <semaphore>

#include "app/daemon/daemon.h"
#include "app/editor/answers.h"
#include "app/server/child.h"
#include "app/server/project_files.h"
#include "app/server/route.h"
#include "system/file_stamp.h"
#include "system/scope_exit.h"

namespace drover {
namespace {

constexpr int kMostJobs = 16;
constexpr size_t kPageRows = 100, kMostPageRows = 10'000;
constexpr size_t kPastScripts = 100, kLongestPastScript = 100'000;

class Editor {
 public:
  explicit Editor(Daemon& daemon) : daemon_(daemon) {}

  std::shared_ptr<const Project> project() const { return daemon_.scheduler().project(); }

  // Answers with the job's last event.
  void answer(std::string_view kind, Json job, http::Reply& reply) {
    const auto last = run(kind, std::move(job), reply);
    if (last["error"].isNull()) return reply.send(jsonResponse(last["answer"]));
    reply.send(jsonResponse(Json::object({{"error", last["error"]}, {"detail", last["detail"]}}), 400));
  }

  void runScript(const Json& script, http::Reply& reply) {
    auto past = Json::object({{"started", static_cast<double>(nowInMillis()) / 1000},
                              {"language", script["language"].string()},
                              {"text", project()->mask(script["text"].string())}});
    reply.beginStream({200, "application/x-ndjson", {}, {{"X-Accel-Buffering", "no"}}});
    Json last;
    try {
      last = run("run", script, reply, [&](const Json& event) { reply.write(event.text() + "\n"); });
    } catch (const std::exception& error) {
      last = failureJson(error, *project()).set("done", true);
    }
    past.set("seconds", static_cast<double>(nowInMillis()) / 1000 - past["started"].number());
    past.set("outcome", last["error"].isNull() ? "succeeded" : reply.abandoned() ? "cancelled" : "failed");
    const ScopeExit tell([&] { reply.write(last.text() + "\n"); });
    if (past["text"].string().size() <= kLongestPastScript) remember(past);
  }

  void import(Json job, bool preview, http::Reply& reply) {
    const auto file = uploadedFile(*project(), job["upload"].string());
    if (!std::filesystem::exists(file)) throw Refused(404, "there is no such upload");
    answer(preview ? "preview" : "import", job.set("file", file.string()), reply);
    if (!preview) daemon_.reload();
  }

  Json history() const {
    return std::filesystem::exists(historyFile()) ? Json::parse(readFile(historyFile()))
                                                  : Json::object({{"runs", Json::Array()}});
  }

 private:
  Json run(std::string_view kind, Json job, http::Reply& reply, const std::function<void(const Json&)>& receive = {}) {
    if (!slots_.try_acquire()) throw Refused(429, fmt::format("at most {} scripts and queries run at once", kMostJobs));
    const ScopeExit release([&] { slots_.release(); });
    return runChild(*project(), Json::object(job.members()).set("job", kind), reply.abandoned(), receive);
  }

  Path historyFile() const { return project()->settings.state / "editor.json"; }

  void remember(const Json& script) {
    const std::lock_guard lock(remembering_);
    auto runs = history()["runs"].items();
    runs.insert(runs.begin(), script);
    if (runs.size() > kPastScripts) runs.pop_back();
    replaceFile(historyFile(), Json::object({{"format", 1}, {"runs", runs}}).text());
  }

  Daemon& daemon_;
  std::counting_semaphore<kMostJobs> slots_{kMostJobs};
  std::mutex remembering_;
};

}  // namespace

std::vector<ApiRoute> editorRoutes(Daemon& daemon) {
  const auto editor = std::make_shared<Editor>(daemon);
  const auto job = [&](std::string method, std::string path, std::string kind,
                       std::function<Json(const ApiCall&)> input) {
    return ApiRoute{std::move(method), std::move(path), {}, [=](const ApiCall& call, http::Reply& reply) {
                      editor->answer(kind, input(call), reply);
                    }};
  };
  const auto page = [](const ApiCall& call) {
    return Json::object({{"pattern", call.rest},
                         {"offset", call.count("offset", 0, INT64_MAX)},
                         {"limit", call.count("limit", kPageRows, kMostPageRows)}});
  };
  return {
      job("GET", "/api/rows/*", "rows", page),
      job("GET", "/api/lineage/*", "lineage", [](const ApiCall& call) { return Json::object({{"view", call.rest}}); }),
      job("GET", "/api/tables", "tables", [](const ApiCall&) { return Json(); }),
      job("POST", "/api/editor/check", "check", &ApiCall::body),
      job("POST", "/api/editor/illustrate", "illustrate", &ApiCall::body),
      {"POST",
       "/api/editor/run",
       {},
       [=](const ApiCall& call, http::Reply& reply) { editor->runScript(call.body(), reply); }},
      jsonRoute("GET", "/api/editor/history", [=](const ApiCall&) { return editor->history(); }),
      {"POST",
       "/api/import/preview",
       {},
       [=](const ApiCall& call, http::Reply& reply) { editor->import(call.body(), true, reply); }},
      {"POST",
       "/api/import",
       {},
       [=](const ApiCall& call, http::Reply& reply) { editor->import(call.body(), false, reply); }},
  };
}

}  // namespace drover
