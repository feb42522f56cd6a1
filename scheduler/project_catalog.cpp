#include "scheduler/project_catalog.h"

#include <fmt/format.h>

#include "engine/storage/locations.h"
#include "scheduler/planning/disk.h"
#include "scheduler/publishing/publisher.h"
#include "scheduler/view_table.h"
#include "system/file_stamp.h"
#include "system/resources.h"
#include "views/partition.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

bool hasData(const Project& project, const Shelf& shelf, const GraphNode& node) {
  const Values values = valuesOf(node.key);
  const std::string location = shelf.location.of(values);
  if (!shelf.view.isSource()) return node.record && isPresent(project.root / location);
  std::string missing;
  return node.range == GraphNode::Range::Inside && !expandGlob(project.root / location).empty() &&
         (!shelf.view.readyWhen || isReady(project, shelf.view, values, location, missing));
}

// Moves the files of `from` into `to`, numbered after those that are there.
void moveInAfter(const Path& from, const Path& to) {
  const auto isData = [](const FolderEntry& entry) { return !isHidden(entry.name, Sight::Data); };
  auto number = std::ranges::count_if(listFolder(to.c_str()), isData);
  for (const auto& entry : listFolder(from.c_str())) {
    const std::string ending = entry.name.substr(std::min(entry.name.find('.'), entry.name.size()));
    Path target = to / entry.name;
    if (isData(entry)) {
      do target = to / fmt::format("part-{:05}{}", number++, ending);
      while (isPresent(target));
    }
    fs::rename(from / entry.name, target);
  }
}

}  // namespace

Settings engineSettings(const Project& project) {
  return {.directory = project.root,
          .mounts = project.settings.mounts,
          .zone = Zone::parse(project.settings.timezone).value_or(Zone()),
          .threads = availableCores(),
          .memory = project.settings.memory.value_or(availableMemory() / 2),
          .temporary = fs::temp_directory_path()};
}

struct ProjectCatalog::State {
  explicit State(std::shared_ptr<const Project> loaded) : project(std::move(loaded)) { open(Store::Mode::Read); }

  void open(Store::Mode mode) {
    swaps = {};
    publisher.reset();
    store.emplace(project->settings.state, mode);
    publisher.emplace(*project, *store);
    swaps = publisher->lockForReading();
  }

  Publisher& writer() {
    if (!store->isOnDisk()) open(Store::Mode::Write);
    return *publisher;
  }

  void publish(std::vector<Publication> publications,
               const std::function<void(std::vector<Publication>&)>& prepare = {}) {
    Publisher& writing = writer();
    swaps = {};
    writing.publishAll(std::move(publications), prepare);
    swaps = writing.lockForReading();
  }

  std::shared_ptr<const Project> project;
  std::optional<Store> store;
  std::optional<Publisher> publisher;
  Lock swaps;
};

ProjectCatalog::ProjectCatalog(std::shared_ptr<const Project> project)
    : state_(std::make_unique<State>(std::move(project))) {}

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
  Store& store = *state_->store;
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
  return tableOf(project, shelf, partitions, store, project.problems.empty() ? &inspector : nullptr);
}

Path ProjectCatalog::stage() {
  Path folder = state_->writer().stage();
  fs::create_directory(folder);
  return folder;
}

void ProjectCatalog::publish(const View& view, const std::vector<StagedPartition>& writes) {
  const Project& project = *state_->project;
  const std::string layout = packLayout(view.layout);
  std::vector<Publication> publications;
  for (const auto& write : writes) {
    const std::string key = keyOf(write.values);
    publications.push_back({Publication::Kind::Overwrite,
                            {storedName(view), key},
                            stage(),
                            {.layout = hashBytes(layout),
                             .folder = partitionFolder(view, write.values, project.settings.calendar),
                             .builtAt = nowInMillis()},
                            {layout},
                            HistoryEntry::now(view.name, key, "written", write.append ? "appended to" : "replaced")});
  }
  state_->publish(std::move(publications), [&](std::vector<Publication>& prepared) {
    for (auto&& [write, publication] : std::views::zip(writes, prepared)) {
      Record& record = publication.record;
      const Path published = project.folderOf(view) / record.folder;
      if (write.append && isPresent(published)) linkFiles(published, publication.staged);
      moveInAfter(write.folder, publication.staged);
      record.files = takeSnapshot(publication.staged, Snapshot(), Sight::Private);
      record.result = resultOfFiles(record.files, record.layout);
    }
  });
}

void ProjectCatalog::remove(const Selection& selection) {
  const View& view = *selection.view;
  if (view.location) return;
  const Project& project = *state_->project;
  std::set<std::string> keys(std::from_range, std::views::keys(Location(project, view).deliveries()));
  state_->store->forEachRecord(storedName(view), [&](std::string_view key, std::string_view) { keys.emplace(key); });
  std::vector<Publication> publications;
  for (const auto& key : keys) {
    if (!selection.contains(key)) continue;
    publications.push_back({.kind = Publication::Kind::Remove,
                            .id = {storedName(view), key},
                            .record = {.folder = partitionFolder(view, valuesOf(key), project.settings.calendar)},
                            .history = HistoryEntry::now(view.name, key, "dropped")});
  }
  state_->publish(std::move(publications));
}

}  // namespace drover
