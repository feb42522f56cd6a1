// `views` and `show`: what there is now.
#include <fmt/format.h>

#include <set>

#include "app/cli/project/commands.h"
#include "app/cli/project/listing.h"
#include "app/cli/row_printer.h"
#include "scheduler/project_catalog.h"

namespace drover {
namespace {

std::set<Status> statusesAskedFor(const Arguments& arguments) {
  std::set<Status> statuses;
  for (const auto& list : arguments.all("--status")) {
    for (const auto name : splitPattern(list, ",")) statuses.insert(parseStatus(name));
  }
  return statuses;
}

int listViews(Scheduler& scheduler, const Arguments& arguments, const Console& console) {
  const auto wanted = statusesAskedFor(arguments);
  const auto patterns = arguments.all("PATTERN");
  auto partitions = scheduler.status(patterns);
  std::erase_if(partitions, [&](const auto& each) { return !wanted.empty() && !wanted.contains(each.status); });
  if (arguments.has("--json")) {
    console.out(statusJson(partitions));
  } else {
    std::vector<const PartitionStatus*> listed;
    std::set<std::string_view> seen;
    for (const auto& each : partitions) {
      listed.push_back(&each);
      seen.insert(each.view);
    }
    std::deque<PartitionStatus> empty;
    for (const auto& selection : parsePatterns(*scheduler.project(), patterns, nowInMillis() / 1000)) {
      if (!wanted.empty() || !seen.insert(selection.view->name).second) continue;
      listed.push_back(&empty.emplace_back(
          PartitionStatus{.view = selection.view->name, .status = Status::NoData, .reason = "no partitions yet"}));
    }
    std::ranges::stable_sort(listed, {}, &PartitionStatus::view);
    console.out(listPartitions(listed, console.outIsTerminal && patterns.empty()));
  }
  for (const auto& [view, count] : patterns.empty() ? scheduler.undeclared() : std::vector<UndeclaredData>()) {
    const std::string text =
        fmt::format("undeclared: {0} has {1} that no view declares; `drover drop --undeclared {0}` removes that data\n",
                    view, counted(count, "partition"));
    (arguments.has("--json") || !wanted.empty() ? console.err : console.out)(text);
  }
  return 0;
}

class LimitedRows : public RowReceiver {
 public:
  LimitedRows(RowReceiver& rows, size_t limit) : rows_(rows), left_(limit) {}

  void begin(const std::vector<TableField>& columns) override { rows_.begin(columns); }
  bool row(std::span<const Cell> cells) override {
    if (left_ == 0) return false;
    --left_;
    return rows_.row(cells);
  }
  void end() override { rows_.end(); }

 private:
  RowReceiver& rows_;
  size_t left_;
};

int show(Scheduler& scheduler, const Arguments& arguments, const Console& console) {
  const auto project = scheduler.project();
  const auto selections = parsePatterns(*project, arguments.all("PATTERN"), nowInMillis() / 1000);
  ProjectCatalog catalog(project);
  Context context(engineSettings(*project),
                  {.log = [&](std::string_view message) { console.err(fmt::format("{}\n", message)); },
                   .cancelled = console.cancelled});
  const auto printer = makeRowPrinter(console.out, console.outIsTerminal);
  for (const auto& selection : selections) {
    const Table table = catalog.select(selection);
    if (table.partitions.empty()) {
      console.err(fmt::format("no data for that in {0}; `drover views {0}` says why\n", selection.view->name));
      continue;
    }
    if (selections.size() > 1 && console.outIsTerminal) console.out(selection.view->name + "\n");
    LimitedRows rows(*printer, arguments.count("--limit", 0, SIZE_MAX).value_or(SIZE_MAX));
    readTable(table, context, rows);
  }
  context.reportNulls();
  return 0;
}

}  // namespace

ProjectCommand viewsCommand() {
  return {{"views",
           "List each partition's status",
           "  drover views\n  drover views 'sales/*' --status stale,failed",
           {anyPatterns(), {"--status", "S", "Only partitions with this status", true}, varOption(), jsonOption()}},
          listViews,
          true};
}

ProjectCommand showCommand() {
  return {{"show",
           "Print a view's rows",
           "  drover show sales/daily/2024-01-31\n  drover show sales/daily -n 10",
           {somePatterns(), {"-n,--limit", "N", "At most this many rows"}, varOption()}},
          show};
}

}  // namespace drover
