// `materialize` and `plan`, and the worker processes of a build.
#include <fmt/format.h>

#include "app/cli/project/build_display.h"
#include "app/cli/project/commands.h"
#include "app/cli/project/listing.h"
#include "scheduler/running/order.h"
#include "scheduler/running/worker_main.h"

namespace drover {
namespace {

constexpr size_t kMostJobs = 1024;

Option forceOption() { return {"--force", "", "Rebuild the matching partitions even if they are up to date or kept"}; }

Request requestOf(const Arguments& arguments, const Console& console) {
  return {.patterns = arguments.all("PATTERN"),
          .force = arguments.has("--force"),
          .reexport = arguments.has("--reexport"),
          .jobs = static_cast<unsigned>(arguments.count("--jobs", 1, kMostJobs).value_or(0)),
          .cancelled = console.cancelled};
}

// What is not simply up to date, or was just listed as built; then the sums.
std::string conclusion(const std::vector<PartitionStatus>& partitions, std::string_view verb, bool condensed) {
  if (partitions.empty()) return "no partitions are declared, delivered or built; name one to build it\n";
  std::vector<const PartitionStatus*> notable, others;
  size_t ran = 0, fresh = 0;
  for (const auto& each : partitions) {
    ran += each.ran ? 1 : 0;
    fresh += !each.ran && each.status == Status::Materialized ? 1 : 0;
    if (each.status == Status::Materialized && exportNotes(each).empty()) continue;
    notable.push_back(&each);
    if (each.status == Status::Materialized) continue;
    if (!each.ran || each.status == Status::Failed) others.push_back(&each);
  }
  return fmt::format("{}{} {}, {} up to date{}{}\n", listPartitions(notable, condensed), ran, verb, fresh,
                     others.empty() ? "" : ", ", countStatuses(others));
}

int materialize(Scheduler& scheduler, const Arguments& arguments, const Console& console) {
  const bool json = arguments.has("--json");
  const Outcome outcome = scheduler.materialize(requestOf(arguments, console), BuildDisplay(console, !json).events());
  std::string_view told;
  for (const auto& each : outcome.partitions) {
    if (each.status != Status::Failed || each.ran || std::exchange(told, each.reason) == each.reason) continue;
    console.err(fmt::format("{} failed: {}\n", each.name(), each.reason));
  }
  console.out(json ? statusJson(outcome.partitions) : conclusion(outcome.partitions, "ran", true));
  if (outcome.cancelled) console.err("cancelled\n");
  if (outcome.badDefinition) return kBadUsage;
  return outcome.failed || !outcome.exportFailure.empty() || outcome.cancelled ? kFailed : 0;
}

int plan(Scheduler& scheduler, const Arguments& arguments, const Console& console) {
  const auto partitions = scheduler.plan(requestOf(arguments, console));
  console.out(arguments.has("--json") ? statusJson(partitions)
                                      : conclusion(partitions, "to run", console.outIsTerminal));
  return 0;
}

}  // namespace

ProjectCommand materializeCommand() {
  return {{"materialize",
           "Bring views, and all that they need, up to date",
           "  drover materialize\n  drover materialize sales/daily/2024-01-01..2024-01-31 -j 4",
           {anyPatterns(),
            {"-j,--jobs", "N", "How many transformations run at once"},
            forceOption(),
            {"--reexport", "", "Repeat the matching partitions' exports, without rebuilding them"},
            varOption(),
            jsonOption()}},
          materialize,
          true};
}

ProjectCommand planCommand() {
  return {{"plan",
           "Say what materialize would do, and why",
           "  drover plan\n  drover plan 'sales/*/today-7..today'",
           {anyPatterns(), forceOption(), varOption(), jsonOption()}},
          plan,
          true};
}

Command workerCommand() {
  return {.name = std::string(kWorkerCommand), .run = [](const Arguments&) -> int { serveOrders(); }};
}

}  // namespace drover
