#include "scheduler/project_catalog.h"

#include <fmt/format.h>

#include "engine/storage/locations.h"
#include "scheduler/planning/disk.h"
#include "scheduler/publishing/publisher.h"
#include "scheduler/view_table.h"
#include "system/resources.h"
#include "views/partition.h"

namespace drover {
namespace {

bool hasData(const Project& project, const Shelf& shelf, const GraphNode& node) {
  const Values values = valuesOf(node.key);
  const std::string location = shelf.location.of(values);
  if (!shelf.view.isSource()) return node.record && isPresent(project.root / location);
  std::string missing;
  return node.range == GraphNode::Range::Inside && !expandGlob(project.root / location).empty() &&
         (!shelf.view.readyWhen || isReady(project, shelf.view, values, location, missing));
}

std::string absenceOf(const Shelf& shelf) {
  const View& view = shelf.view;
  if (!view.isSource()) return fmt::format("`drover materialize {}` builds it", view.name);
  if (!view.location || !view.parameters.empty()) return {};
  return fmt::format("nothing {} at {}", view.readyWhen ? "is ready" : "lies", shelf.location.of({}));
}

}  // namespace

Settings engineSettings(const Project& project) {
  return {.directory = project.root,
          .mounts = project.settings.mounts,
          .zone = Zone::parse(project.settings.timezone).value_or(Zone()),
          .threads = availableCores(),
          .memory = project.settings.memory.value_or(availableMemory() / 2),
          .temporary = std::filesystem::temp_directory_path()};
}

struct ProjectCatalog::State {
  State(std::shared_ptr<const Project> loaded, const Patience& patience)
      : project(std::move(loaded)),
        store(project->settings.state, Store::Mode::Read),
        swaps(Publisher(*project, store, patience).lockForReading()) {}

  std::shared_ptr<const Project> project;
  Store store;
  Lock swaps;
};

ProjectCatalog::ProjectCatalog(std::shared_ptr<const Project> project, const Patience& patience)
    : state_(std::make_unique<State>(std::move(project), patience)) {}

ProjectCatalog::~ProjectCatalog() = default;

std::vector<std::string> ProjectCatalog::tableNames() {
  return {std::from_range, state_->project->views | std::views::transform(&View::table)};
}

std::optional<Table> ProjectCatalog::findTable(std::string_view name) {
  const View* view = state_->project->findTable(name);
  return view ? std::optional(select(Selection::whole(*view))) : std::nullopt;
}

Table ProjectCatalog::select(const Selection& selection) {
  const Project& project = *state_->project;
  const View& view = *selection.view;
  if (view.broken) project.requireValid();
  Store& store = state_->store;
  const int64_t now = nowInMillis() / 1000;
  Inventory inventory(project, store, now, nullptr);
  Shelf& shelf = inventory.shelf(view);
  if (view.isSource()) {
    for (const auto& key : inventory.partitionsOf(selection)) shelf.node(key);
  }
  std::vector<const GraphNode*> partitions;
  for (const auto& [key, node] : shelf.nodes) {
    if (selection.contains(key) && hasData(project, shelf, node)) partitions.push_back(&node);
  }
  std::ranges::sort(partitions,
                    [&](const GraphNode* a, const GraphNode* b) { return keyPrecedes(view, a->key, b->key); });
  Watches watches(project.root, store);
  Inspector inspector(project, watches, now);
  Table table = tableOf(project, shelf, partitions, store, project.problems.empty() ? &inspector : nullptr);
  if (partitions.empty()) table.absence = absenceOf(shelf);
  return table;
}

}  // namespace drover
