#include "scheduler/planning/disk.h"

#include <fmt/format.h>

#include "engine/storage/locations.h"
#include "scheduler/publishing/folders.h"
#include "system/file_stamp.h"
#include "system/parallel.h"
#include "system/paths.h"
#include "system/resources.h"
#include "views/partition.h"

namespace drover {
namespace {

using Folder = GraphNode::Folder;

constexpr size_t kNodesPerBatch = 256;
constexpr size_t kGlobsWorthOneListing = 16;

struct NodeBatch {
  const Shelf* shelf;
  std::span<GraphNode* const> nodes;
};

Folder compare(GraphNode& node, const std::string& path, int base) {
  Record& record = *node.record;
  if (isCurrent(record.files, path, base)) return Folder::Intact;
  Snapshot found = takeSnapshot(path, record.files, Sight::Data, base);
  if (found.exists() && found.hash == record.files.hash) {
    node.restamped = found.entries != record.files.entries;
    record.files = std::move(found);
    return Folder::Intact;
  }
  node.editedResult = resultOfFiles(found, record.layout);
  return found.files == 0 ? Folder::Missing : Folder::Edited;
}

void lookAtFolder(const Project& project, const Shelf& shelf, GraphNode& node, const File& warehouse,
                  const File& viewFolder) {
  const View& view = shelf.view;
  if (node.range != GraphNode::Range::Inside && !node.record) return;
  if (node.record && (viewFolder || node.record->folder.empty()) && warehouse) {
    // Starting at the view's folder saves the kernel most of its work.
    const bool whole = node.record->folder.empty();
    node.folder = compare(node, whole ? view.name : node.record->folder, (whole ? warehouse : viewFolder).descriptor());
  }
  if (node.folder == Folder::Intact) return;
  node.obstacle = shelf.obstacle;
  if (!node.obstacle.empty() || !warehouse || !(viewFolder || view.levels.empty())) return;

  const std::string location = shelf.location.of(valuesOf(node.key));
  const Path folder = project.root / location;
  if (!isForeign(folder, node.record ? &*node.record : nullptr)) {
    if (!node.record && !listFolder(folder.c_str()).empty()) node.folder = Folder::Unrecorded;
    return;
  }
  node.folder = Folder::Foreign;
  node.obstacle =
      fmt::format("{} holds files that drover did not write: move them away, or keep them with `drover adopt {}`",
                  location, node.name());
}

void lookAtBatch(const Project& project, const NodeBatch& batch, const File& warehouse) {
  const View& view = batch.shelf->view;
  const bool hasLevels = warehouse && !view.levels.empty() && !view.isSource();
  const File folder(hasLevels ? ::openat(warehouse.descriptor(), view.name.c_str(), O_PATH | O_CLOEXEC) : -1, {});
  for (GraphNode* node : batch.nodes) {
    try {
      if (!view.isSource()) lookAtFolder(project, *batch.shelf, *node, warehouse, folder);
      // Before the files are looked at, which are only whole once it is there.
      if (node->delivery && view.readyWhen) {
        std::string missing;
        node->ready = isReady(project, view, valuesOf(node->key), node->delivery->location, missing);
        if (!node->ready) node->obstacle = "not ready: there is no " + missing;
      }
    } catch (const Error& error) {
      node->folder = Folder::Unreadable;
      node->ready = false;
      node->obstacle = error.what();
    }
  }
}

// One listing serves all of a view's partitions, where each of their globs would list the same folder again.
void shareListing(Shelf& shelf) {
  if (shelf.wanted.size() < kGlobsWorthOneListing && !shelf.deliveries) return;
  for (GraphNode* node : shelf.wanted) {
    if (!node->delivery || !isGlob(node->delivery->location) || shelf.view.readyWhen) continue;
    const auto found = shelf.delivered().find(node->key);
    if (found != shelf.delivered().end()) node->delivery->matches = found->second;
  }
}

bool isUnsettled(const Project& project, const Watch& watch, const Request& request) {
  const int64_t age = nowInMillis() - watch.snapshot.changedAt;
  if (request.settle > 0 && age >= 0 && age < request.settle * 1000) return true;
  return std::ranges::any_of(request.unsettled, [&](const Path& file) {
    return mayOverlap(project.root / watch.location, file) && std::ranges::contains(watch.files(project.root), file);
  });
}

}  // namespace

bool isReady(const Project& project, const View& view, const Values& values, const std::string& location,
             std::string& missing) {
  Path folder = project.root / location;
  const auto facts = isGlob(location) ? std::nullopt : examineFile(folder.c_str());
  if (facts ? !facts->isFolder : isGlob(folder.filename().native()) || folder.has_extension())
    folder = folder.parent_path();
  const Path file = normalPath(folder / view.readyWhen->render([&](const Piece& piece) {
    return valueInGlob(piece, values, project.settings.calendar);
  }));
  missing = project.shortPath(file);
  return isGlob(missing) ? !expandGlob(file).empty() : examineFile(file.c_str()).has_value();
}

void lookAtDisk(const Project& project, Inventory& inventory, Watches& watches, const Request& request) {
  std::vector<NodeBatch> batches;
  size_t count = 0;
  for (const auto& shelf : inventory.shelves()) {
    if (!shelf) continue;
    if (shelf->view.isSource()) shareListing(*shelf);
    for (const auto nodes : shelf->wanted | std::views::chunk(kNodesPerBatch)) batches.push_back({shelf.get(), nodes});
    count += shelf->wanted.size();
  }
  const unsigned threads = availableCores();
  const File warehouse(::open(project.settings.warehouse.c_str(), O_PATH | O_CLOEXEC), {});
  parallelFor(batches.size(), count < kNodesPerBatch ? 1 : threads,
              [&](size_t i) { lookAtBatch(project, batches[i], warehouse); });
  watches.lookAtAll(threads);

  if (request.settle == 0 && request.unsettled.empty()) return;
  for (const auto& batch : batches) {
    for (GraphNode* node : batch.nodes) {
      node->unsettled = (node->delivery && node->view->location && isUnsettled(project, *node->delivery, request)) ||
                        std::ranges::any_of(node->files, [&](const FileRead& file) {
                          return isUnsettled(project, *file.watch, request);
                        });
    }
  }
}

}  // namespace drover
