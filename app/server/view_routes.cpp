// What a view is, and what has happened to it.
#include "app/daemon/daemon.h"
#include "app/editor/answers.h"
#include "app/lineage/survey.h"
#include "app/server/route.h"
#include "views/partition.h"

namespace drover {
namespace {

constexpr size_t kDefaultRuns = 100, kMostRuns = 1000, kDeepestRun = 100'000;

Json definition(const std::shared_ptr<const Project>& project, const ApiCall& call) {
  const auto& view = requireView(*project, call.rest);
  const auto& writer = view.writer();
  Json::Array parameters, files;
  for (const auto& each : view.parameters)
    parameters.push_back(Json::object({{"name", each.name}, {"type", nameOf(each.type)}}));
  if (writer.transformation && !writer.transformation->scriptFile.empty()) {
    files.emplace_back(project->shortPath(writer.transformation->scriptFile));
  }
  if (&writer != &view) files.emplace_back(writer.file->source->name);
  files.emplace_back(view.file->source->name);
  const auto location = view.location ? view.yaml()["location"].text() : project->shortPath(project->folderOf(view));
  return Json::object({{"name", view.name},
                       {"table", view.table},
                       {"location", project->mask(location)},
                       {"files", files},
                       {"parameters", parameters},
                       {"fields", fieldsJson(Survey(project).layoutOf(view).fields)}});
}

Json history(Scheduler& scheduler, const ApiCall& call) {
  const size_t offset = call.count("offset", 0, kDeepestRun),
               end = offset + call.count("limit", kDefaultRuns, kMostRuns);
  const auto entries = scheduler.history(call.patterns(), end + 1);
  Json::Array runs;
  for (size_t at = offset; at < std::min(end, entries.size()); ++at) {
    const auto& entry = entries[at];
    runs.push_back(Json::object({{"view", partitionName(entry.view, entry.key)},
                                 {"started", static_cast<double>(entry.startedAt) / 1000},
                                 {"seconds", entry.seconds},
                                 {"outcome", entry.event},
                                 {"reason", entry.reason},
                                 {"rows", entry.rows < 0 ? Json() : Json(entry.rows)}}));
  }
  return Json::object({{"runs", runs}, {"more", entries.size() > end}});
}

struct NamedPartition {
  const View& view;
  std::string key;
};

NamedPartition requirePartition(const Project& project, const ApiCall& call) {
  const auto selections = parsePatterns(project, {call.rest}, nowInMillis() / 1000);
  if (selections.size() != 1 || sizeOf(selections.front()) != 1) throw Refused(400, "this path needs one partition");
  return {*selections.front().view, onlyKeyOf(selections.front())};
}

Json log(Daemon& daemon, const ApiCall& call) {
  const auto project = daemon.scheduler().project();
  const auto [view, key] = requirePartition(*project, call);
  const auto name = partitionName(view.writer().name, key);
  if (const auto live = daemon.liveLogs().find(name)) return Json::object({{"text", *live}});
  const auto entries = daemon.scheduler().logs({name}, false);
  return Json::object({{"text", entries.empty() ? "" : entries.front().log}});
}

Json changes(Scheduler& scheduler, const ApiCall& call) {
  const auto project = scheduler.project();
  const auto [view, key] = requirePartition(*project, call);
  const auto& writer = view.writer();
  return Json::object({{"built", scheduler.builtScript(writer.name, key).value_or("")},
                       {"current", writer.transformation ? project->mask(writer.transformation->script->text) : ""}});
}

}  // namespace

std::vector<ApiRoute> viewRoutes(Daemon& daemon) {
  auto& scheduler = daemon.scheduler();
  return {
      jsonRoute("GET", "/api/definitions/*",
                [&](const ApiCall& call) { return definition(scheduler.project(), call); }),
      jsonRoute("GET", "/api/history/*", [&](const ApiCall& call) { return history(scheduler, call); }),
      jsonRoute("GET", "/api/logs/*", [&](const ApiCall& call) { return log(daemon, call); }),
      jsonRoute("GET", "/api/changes/*", [&](const ApiCall& call) { return changes(scheduler, call); }),
  };
}

}  // namespace drover
