// `history` and `logs`: what happened.
#include <fmt/format.h>

#include "app/cli/project/commands.h"
#include "app/cli/project/listing.h"
#include "system/json.h"
#include "views/partition.h"

namespace drover {
namespace {

constexpr size_t kUsualLimit = 100;

std::string asJson(const std::string& key, const std::vector<HistoryEntry>& entries, bool withLogs) {
  Json::Array items;
  for (const auto& each : entries) {
    Json& item = items.emplace_back(Json::object({{"view", partitionName(each.view, each.key)},
                                                  {"event", each.event},
                                                  {"reason", each.reason},
                                                  {"at", instantText(each.startedAt)}}));
    if (!each.runId.empty()) item.set("run", each.runId).set("seconds", each.seconds);
    if (each.rows >= 0) item.set("rows", each.rows);
    if (withLogs) item.set("log", each.log);
  }
  return Json::object({{key, std::move(items)}}).text() + "\n";
}

std::vector<std::string> lineOf(const HistoryEntry& entry) {
  return {instantText(entry.startedAt),
          entry.event,
          partitionName(entry.view, entry.key),
          entry.runId.empty() ? "" : fmt::format("{:.2f} s", entry.seconds),
          entry.rows < 0 ? "" : counted(entry.rows, "row"),
          entry.reason};
}

int history(Scheduler& scheduler, const Arguments& arguments, const Console& console) {
  const auto entries =
      scheduler.history(arguments.all("PATTERN"), arguments.count("--limit", 0, SIZE_MAX).value_or(kUsualLimit));
  console.out(arguments.has("--json") ? asJson("history", entries, false)
                                      : aligned({std::from_range, entries | std::views::transform(lineOf)}));
  return 0;
}

int logs(Scheduler& scheduler, const Arguments& arguments, const Console& console) {
  const auto entries = scheduler.logs(arguments.all("PATTERN"), arguments.has("--all"));
  if (arguments.has("--json")) {
    console.out(asJson("logs", entries, true));
    return 0;
  }
  if (entries.empty()) console.err("nothing has run yet\n");
  for (const auto& entry : entries | std::views::reverse) console.out("== " + aligned({lineOf(entry)}) + entry.log);
  return 0;
}

}  // namespace

ProjectCommand historyCommand() {
  return {{"history",
           "List what happened to partitions, the newest first",
           "  drover history sales/daily -n 20",
           {anyPatterns(), {"-n,--limit", "N", "At most this many events; by default 100"}, varOption(), jsonOption()}},
          history};
}

ProjectCommand logsCommand() {
  return {{"logs",
           "Print what each partition's last run wrote",
           "  drover logs sales/daily/2024-01-31",
           {anyPatterns(), {"--all", "", "Earlier runs too"}, varOption(), jsonOption()}},
          logs};
}

}  // namespace drover
