#include "scheduler/running/perform.h"

#include <fmt/format.h>

#include "diagnostics/located.h"
#include "engine/sql/checks.h"
#include "engine/storage/locations.h"
#include "engine/tables/data_files.h"
#include "system/descendants.h"
#include "system/paths.h"
#include "system/scope_exit.h"
#include "transformations/scripts.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

class ListedTables : public Catalog {
 public:
  explicit ListedTables(const std::vector<Table>& tables) : tables_(tables) {}

  std::vector<std::string> tableNames() override {
    return {std::from_range, tables_ | std::views::transform(&Table::name)};
  }

  std::optional<Table> findTable(std::string_view name) override {
    const std::string wanted = canonicalTableName(name);
    for (const Table& table : tables_) {
      if (canonicalTableName(table.name) == wanted) return table;
    }
    return std::nullopt;
  }

 private:
  const std::vector<Table>& tables_;
};

// Nothing that a command left running may go on writing into what is about to be published.
JobReport runAlone(Transformer& transformer, const WorkOrder& order) {
  const ScopeExit sweep([spared = childProcesses()] { endDescendants(spared); });
  return transformer.run(order.script, order.setup);
}

// A link that spells out the staging folder would break when that is published.
void refuseBrokenLinks(const Path& folder) {
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_symlink() || (entry.exists() && !isWithin(fs::read_symlink(entry), folder))) continue;
    throw Error(Fault::Data, fmt::format("the result's link {} would lead nowhere",
                                         entry.path().lexically_relative(folder).string()));
  }
}

WrittenOutput examine(const JobOutput& output, const OutputReport& report, const JobSetup& setup) {
  if (!fs::is_directory(fs::symlink_status(output.folder))) {
    throw Error(Fault::Definition, fmt::format("the transformation left no folder of data for {}", output.table), {},
                "store into '${this.fullPath}', and into '${NAME.fullPath}' for each of the `outputs`");
  }
  if (report.digest.hash.empty()) refuseBrokenLinks(output.folder);
  WrittenOutput written{report.layout};
  if (!report.digest.hash.empty()) {
    written.rows = static_cast<int64_t>(report.digest.rows);
    // Rows say all only where the layout says how they are spelt.
    if (report.layout.format) written.rowHash = report.digest.hash;
  } else if (!output.declared.fields.empty()) {
    Context context(setup.settings, setup.observer);
    const auto files = visibleFiles(escapeGlob(output.folder.native())).value_or(std::vector<Path>());
    written.rows = static_cast<int64_t>(checkFiles(files, output.declared, context));
  }
  written.files = takeSnapshot(output.folder, Snapshot(), Sight::Private);
  return written;
}

}  // namespace

Reply Performer::perform(WorkOrder order) {
  ListedTables catalog(order.tables);
  JobSetup& setup = order.setup;
  setup.catalog = &catalog;
  setup.settings.zone = Zone::parse(order.timezone).value_or(Zone());
  if (order.shipment) {
    locatedAt(order.span, [&] { courier_.deliver(*order.shipment, setup.settings, setup.observer); });
    return {};
  }
  for (const Path& path : order.deletions) {
    for (const Path& match : isGlob(path.native()) ? expandGlob(path) : std::vector{path}) fs::remove_all(match);
  }
  return locatedAt(order.span, [&] {
    Transformer& transformer = transformers_.of(order.script.kind);
    JobReport report = order.script.kind == Transformation::Kind::Shell ? runAlone(transformer, order)
                                                                        : transformer.run(order.script, setup);
    Reply reply{.filesRead = std::move(report.filesRead)};
    std::vector<Table> staged;
    for (const auto& [output, reported] : std::views::zip(setup.outputs, report.outputs)) {
      const auto& written = reply.outputs.emplace_back(examine(output, reported, setup));
      staged.push_back(
          {output.table, written.layout, output.partitionFields, {{output.partitionValues, {output.folder}}}});
    }
    if (!order.checks.empty()) check(order, std::move(staged));
    return reply;
  });
}

void Performer::check(const WorkOrder& order, std::vector<Table> staged) {
  const size_t outputs = staged.size();
  staged.insert(staged.begin(), order.tables.begin(), order.tables.end());
  ListedTables catalog(staged);
  JobSetup setup = order.setup;
  setup.catalog = &catalog;
  for (size_t output = 0; output < outputs; ++output) {
    std::vector<DataCheck> checks;
    for (const auto& [index, check, query] : order.checks) {
      if (index != output) continue;
      checks.push_back({static_cast<DataCheck::Kind>(check.kind), check.columns, check.rows,
                        query ? sqlScriptOf(*query) : SqlScript(), check.span});
    }
    runChecks(checks, staged[order.tables.size() + output], setup, checker_);
  }
}

}  // namespace drover
