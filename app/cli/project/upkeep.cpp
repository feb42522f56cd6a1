// `invalidate`, `rollback`, `adopt` and `drop`: changes that run nothing.
#include <fmt/format.h>

#include "app/cli/project/commands.h"
#include "app/cli/project/listing.h"

namespace drover {
namespace {

int report(const std::vector<PartitionStatus>& changed, const Arguments& arguments, const Console& console,
           std::string_view ifNone) {
  if (changed.empty()) console.err(fmt::format("{}\n", ifNone));
  const auto pointers = changed | std::views::transform([](const auto& each) { return &each; });
  console.out(arguments.has("--json") ? statusJson(changed) : listPartitions({std::from_range, pointers}, true));
  return 0;
}

int drop(Scheduler& scheduler, const Arguments& arguments, const Console& console) {
  const auto patterns = arguments.all("PATTERN");
  if (!arguments.has("--undeclared")) {
    if (patterns.empty()) throw Error(Fault::Definition, "name the partitions to drop");
    return report(scheduler.drop(patterns), arguments, console,
                  "nothing to drop; data that is delivered from outside stays");
  }
  std::vector<PartitionStatus> dropped;
  for (const auto& [view, count] : scheduler.dropUndeclared(patterns)) {
    dropped.push_back({.view = view, .status = Status::NoData, .reason = "dropped " + counted(count, "partition")});
  }
  return report(dropped, arguments, console, "there is no undeclared data");
}

}  // namespace

ProjectCommand invalidateCommand() {
  return {{"invalidate",
           "Mark partitions as stale",
           "  drover invalidate sales/daily/today-7..today",
           {somePatterns(), varOption(), jsonOption()}},
          [](Scheduler& scheduler, const Arguments& arguments, const Console& console) {
            return report(scheduler.invalidate(arguments.all("PATTERN")), arguments, console,
                          "none of that was built by a transformation");
          },
          true};
}

ProjectCommand rollbackCommand() {
  return {{"rollback",
           "Return partitions to their previous data",
           "  drover rollback sales/daily/2024-01-31",
           {somePatterns(), varOption(), jsonOption()}},
          [](Scheduler& scheduler, const Arguments& arguments, const Console& console) {
            return report(scheduler.rollback(arguments.all("PATTERN")), arguments, console, "");
          },
          true};
}

ProjectCommand adoptCommand() {
  return {{"adopt",
           "Record existing data as up to date, without running anything",
           "  drover adopt sales/daily\n  drover adopt sales/daily --from '/old/daily/${day:%Y/%m/%d}'",
           {somePatterns(),
            {"--from", "TEMPLATE", "Link or copy the data from here; a relative path starts at the project root"},
            varOption(),
            jsonOption()}},
          [](Scheduler& scheduler, const Arguments& arguments, const Console& console) {
            return report(scheduler.adopt(arguments.all("PATTERN"), arguments.get("--from").value_or("")), arguments,
                          console, "");
          },
          true};
}

ProjectCommand dropCommand() {
  return {{"drop",
           "Remove partitions and their earlier versions",
           "  drover drop sales/daily/..2019-12-31\n  drover drop --undeclared sales/old",
           {{"PATTERN", "PATTERN", "package/view/value/..", true},
            {"--undeclared", "", "Remove the data of views that are gone: those named, or all"},
            varOption(),
            jsonOption()}},
          drop,
          true};
}

}  // namespace drover
