// What users ask the scheduler to do.
#include "app/daemon/daemon.h"
#include "app/server/route.h"

namespace drover {
namespace {

using Change = std::function<std::vector<PartitionStatus>(const Patterns&)>;

http::Response change(Daemon& daemon, const ApiCall& call, const Change& work) {
  daemon.reload();  // a file that was saved a moment ago counts
  std::vector<PartitionStatus> partitions;
  daemon.attend([&] { partitions = work(call.patterns()); });
  return {200, "application/json", statusJson(partitions)};
}

// A client that hangs up, or whose proxy times out, does not cancel a build: `cancel` does.
http::Response materialize(Daemon& daemon, const ApiCall& call) {
  const Request request{
      .patterns = call.patterns(), .force = call.flag("force", false), .cancelled = &daemon.stopping()};
  if (call.flag("wait", true)) {
    return change(daemon, call, [&](const Patterns&) { return daemon.scheduler().materialize(request).partitions; });
  }
  daemon.reload();
  const auto plan = daemon.scheduler().plan(request);
  daemon.materializeLater(request);
  return {202, "application/json", statusJson(plan)};
}

}  // namespace

std::vector<ApiRoute> actionRoutes(Daemon& daemon) {
  auto& scheduler = daemon.scheduler();
  // These throw work away, so `*` must be spelled out.
  const auto named = [&](std::string path, Change work) {
    return ApiRoute{
        "POST", std::move(path), {}, [&daemon, work = std::move(work)](const ApiCall& call, http::Reply& reply) {
          if (call.rest.empty()) throw Refused(400, "this path needs a pattern; `*` is every view");
          reply.send(change(daemon, call, work));
        }};
  };
  const auto steer = [&](std::string path, void (Daemon::*action)(const Patterns&)) {
    return jsonRoute("POST", std::move(path), [&daemon, action](const ApiCall& call) {
      (daemon.*action)(call.patterns());
      return Json::object({{"paused", daemon.paused()}});
    });
  };
  return {
      {"POST",
       "/api/materialize/*",
       {},
       [&](const ApiCall& call, http::Reply& reply) { reply.send(materialize(daemon, call)); }},
      named("/api/invalidate/*", [&](const Patterns& patterns) { return scheduler.invalidate(patterns); }),
      named("/api/rollback/*", [&](const Patterns& patterns) { return scheduler.rollback(patterns); }),
      steer("/api/pause/*", &Daemon::pause),
      steer("/api/resume/*", &Daemon::resume),
      jsonRoute("POST", "/api/cancel/*",
                [&](const ApiCall& call) { return Json::object({{"cancelled", scheduler.cancel(call.patterns())}}); }),
  };
}

}  // namespace drover
