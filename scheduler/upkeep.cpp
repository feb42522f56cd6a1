#include "scheduler/upkeep.h"

#include <fmt/format.h>

#include <set>

#include "engine/storage/locations.h"
#include "scheduler/planning/assess.h"
#include "system/paths.h"
#include "views/partition.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

HistoryEntry eventFor(const GraphNode& node, std::string event, std::string reason = {}) {
  return HistoryEntry::now(node.view->name, node.key, std::move(event), std::move(reason));
}

GraphNode& writerOf(GraphNode& node) {
  return node.view->producer && !node.needs.empty() ? *node.needs.front().node : node;
}

std::string folderOf(const Graph& graph, const GraphNode& node) {
  return partitionFolder(*node.view, valuesOf(node.key), graph.project().settings.calendar);
}

// Looks at these partitions as if they were asked for by name, so that dropped ones are not passed over.
void lookByName(Sitting& sitting, Selections selections) {
  for (auto& selection : selections) selection.byName = true;
  sitting.look(selections, Request(), true);
}

// Visits the graph in order. Each node is seen with the data that its inputs have now, stale or not.
void withPresentData(Graph& graph, const std::function<void(GraphNode&)>& visit) {
  for (GraphNode* node : graph.nodes()) {
    visit(*node);
    if (node->view->isSource()) continue;
    node->verdict = node->hasFolder() ? standing(*node, Status::Materialized, "") : Verdict{.status = Status::NoData};
  }
}

// Makes a record say that its data is what the present definition gives for the present inputs.
void vouchFor(GraphNode& node, Record& record) {
  const GraphNode& writer = writerOf(node);
  record.disturbed = false;
  if (!writer.view->transformation) return;
  record.fingerprint = writer.fingerprint();
  record.inputs = writer.packInputs();
}

void takeFiles(Record& record, const Path& folder, Sight sight) {
  Snapshot files = takeSnapshot(folder, record.files, sight);
  if (files.hash != record.files.hash) {
    record.result = resultOfFiles(files, record.layout);
    record.rows = -1;
  }
  record.files = std::move(files);
}

PartitionStatus changedStatus(const Graph& graph, const GraphNode& node, Status status, std::string reason) {
  PartitionStatus described = graph.statusOf(node);
  described.status = status;
  described.reason = std::move(reason);
  return described;
}

std::optional<Publication> restoration(Sitting& sitting, GraphNode& node) {
  const PartitionId id = sitting.graph.idOf(node);
  auto versions = sitting.store.versions(id);
  if (versions.empty() || node.view->location) return std::nullopt;
  const Path kept = sitting.publisher.versionFolder(versions.front().folder);
  if (!isPresent(kept)) throw Error(Fault::Data, fmt::format("the earlier version of {} was deleted", node.name()));
  if (node.folder == GraphNode::Folder::Foreign) throw Error(Fault::Data, node.obstacle);

  Publication publication{Publication::Kind::Restore, id, sitting.publisher.stage(),
                          std::move(versions.front().record)};
  Record& record = publication.record;
  linkFiles(kept, publication.staged);
  takeFiles(record, publication.staged, Sight::Private);
  vouchFor(node, record);
  record.folder = folderOf(sitting.graph, node);
  record.rolledBack = true;
  if (record.builtAt == 0) record.builtAt = record.files.changedAt;  // it had no record
  publication.history = eventFor(node, "rolled back", "rolled back to the data of " + instantText(record.builtAt));
  publication.history.rows = record.rows;
  return publication;
}

// Where each partition's data is to be taken from.
using Finds = std::map<std::pair<const View*, std::string>, std::vector<Path>>;

void findData(Graph& graph, const View& view, const Selection& selection, const std::string& from, Finds& finds) {
  const Project& project = graph.project();
  const Shelf& shelf = graph.inventory().shelf(view);
  std::optional<Location> elsewhere;
  if (!from.empty()) {
    const Template path = Template::parse(from, view, project.settings.vars);
    if (!path.isPlain()) throw Error(Fault::Definition, "only parameters, vars and env.NAME can stand in ${..} here");
    elsewhere.emplace(project, view, path);
  }
  const Location& location = elsewhere ? *elsewhere : shelf.location;
  auto found = location.deliveries();
  // A partition that is spelt out may be taken from a path that does not spell it.
  if (elsewhere && std::ranges::all_of(selection.parts, &ValueSet::isFinite)) {
    for (const auto& key : graph.inventory().partitionsOf(selection)) {
      if (!found.contains(key)) found[key] = expandGlob(project.root / location.of(valuesOf(key)));
    }
  }
  for (auto& [key, paths] : found) {
    if (paths.empty() || !selection.contains(key)) continue;
    if (shelf.rangeOf(valuesOf(key)) == GraphNode::Range::Inside) finds[{&view, key}] = std::move(paths);
  }
}

void linkInto(const Path& staged, const std::vector<Path>& paths) {
  if (paths.size() == 1 && fs::is_directory(paths.front())) return linkFiles(paths.front(), staged);
  fs::create_directory(staged);
  for (size_t i = 0; i < paths.size(); ++i) {
    linkFiles(paths[i], staged / fmt::format("part-{:05}-{}", i, paths[i].filename().string()));
  }
}

// Without a staged folder, the data stays where it is.
Publication adoption(Sitting& sitting, GraphNode& node, const std::vector<Path>& paths) {
  Graph& graph = sitting.graph;
  if (const auto& obstacle = graph.shelfOf(node).obstacle; !obstacle.empty()) {
    throw Error(Fault::Data, fmt::format("{}: {}", node.view->name, obstacle));
  }
  const Path own = graph.project().root / graph.shelfOf(node).location.of(valuesOf(node.key));
  const bool inPlace = paths == std::vector{own};
  Publication publication{Publication::Kind::Build, graph.idOf(node)};
  Record& record = publication.record;
  const std::string& script = writerOf(node).view->transformation->script->text;
  publication.texts = {script};
  if (inPlace && node.hasFolder()) {
    record = *node.record;
  } else {
    record.layout = hashBytes(publication.texts.emplace_back(packLayout(graph.inspector().layoutOf(*node.view))));
    record.folder = folderOf(graph, node);
    record.builtAt = nowInMillis();
  }
  if (!inPlace) linkInto(publication.staged = sitting.publisher.stage(), paths);
  takeFiles(record, inPlace ? own : publication.staged, Sight::Data);
  vouchFor(node, record);
  record.script = hashBytes(script);
  record.adopted = true;
  record.rolledBack = false;
  publication.history =
      eventFor(node, "adopted", inPlace ? "adopted" : "adopted from " + graph.project().shortPath(paths.front()));
  return publication;
}

void recordInPlace(Sitting& sitting, const std::vector<Publication>& publications) {
  auto transaction = sitting.store.write();
  for (const auto& publication : publications) sitting.publisher.recordOnly(publication);
  transaction.commit();
}

}  // namespace

std::vector<PartitionStatus> invalidatePartitions(Sitting& sitting, const Selections& selections) {
  sitting.look(selections, Request(), true);
  std::vector<PartitionStatus> changed;
  auto transaction = sitting.store.write();
  for (const GraphNode* node : sitting.graph.nodesByName()) {
    if (!node->selected || node->view->isSource() || !(node->record || node->failure)) continue;
    const int64_t at = std::max({nowInMillis(), node->invalidatedAt + 1, node->failure ? node->failure->at + 1 : 0});
    sitting.store.putMark(sitting.graph.idOf(*node), {Mark::Kind::Invalidated, at});
    sitting.store.addHistory(eventFor(*node, "invalidated"), sitting.graph.project().settings.keepLogs);
    changed.push_back(node->verdict.status == Status::Kept
                          ? sitting.graph.statusOf(*node)
                          : changedStatus(sitting.graph, *node, Status::Stale, "invalidated"));
  }
  transaction.commit();
  return changed;
}

std::vector<PartitionStatus> rollBackPartitions(Sitting& sitting, const Selections& selections) {
  sitting.look(selections, Request(), true);
  // What one run wrote goes back together.
  for (GraphNode* node : sitting.graph.nodes()) writerOf(*node).selected |= node->selected;
  std::vector<Publication> publications;
  std::vector<PartitionStatus> changed;
  withPresentData(sitting.graph, [&](GraphNode& node) {
    auto publication = writerOf(node).selected && !node.dropped ? restoration(sitting, node) : std::nullopt;
    if (!publication) return;
    node.takeRecord(publication->record);
    if (node.delivery)
      node.verdict.result = resultOfFiles(node.record->files, hashBytes(packLayout(node.view->layout)));
    changed.push_back(changedStatus(sitting.graph, node, Status::Materialized, publication->history.reason));
    publications.push_back(std::move(*publication));
  });
  if (changed.empty()) throw Error(Fault::Data, "there is no earlier version to return to");
  sitting.publisher.publishAll(std::move(publications));
  return changed;
}

std::vector<PartitionStatus> adoptPartitions(Sitting& sitting, const Selections& selections, const std::string& from) {
  Graph& graph = sitting.graph;
  Finds finds;
  for (const Selection& selection : selections) {
    const View& view = *selection.view;
    if (view.isSource()) continue;
    findData(graph, view, selection, from, finds);
    if (!from.empty()) continue;
    for (const auto& output : view.outputs) findData(graph, *output.view, {output.view, selection.parts}, from, finds);
  }
  if (finds.empty()) {
    throw Error(
        Fault::Data, "found no data to adopt" + (from.empty() ? "" : " at " + from), {},
        "only a view with a transformation adopts data, from its folder in the warehouse or from --from TEMPLATE");
  }
  Selections found;
  for (const auto& [view, key] : std::views::keys(finds)) {
    const Values values = valuesOf(key);
    found.push_back(selectionOfValues(*view, {values.begin(), values.end()}));
  }
  lookByName(sitting, std::move(found));
  graph.requireNoMistakes();

  std::vector<Publication> moved, inPlace;
  std::vector<PartitionStatus> changed;
  withPresentData(graph, [&](GraphNode& node) {
    const auto paths = finds.find({node.view, node.key});
    if (paths == finds.end()) return;
    Publication publication = adoption(sitting, node, paths->second);
    node.takeRecord(publication.record);
    changed.push_back(changedStatus(graph, node, Status::Materialized, publication.history.reason));
    (publication.staged.empty() ? inPlace : moved).push_back(std::move(publication));
  });
  sitting.publisher.publishAll(std::move(moved));
  recordInPlace(sitting, inPlace);
  return changed;
}

std::vector<PartitionStatus> dropPartitions(Sitting& sitting, const Selections& selections) {
  Graph& graph = sitting.graph;
  sitting.look(selections, Request(), true);
  std::vector<Publication> publications;
  std::vector<PartitionStatus> changed;
  for (const GraphNode* node : graph.nodesByName()) {
    const bool source = node->view->isSource();
    if (!node->selected || node->dropped || node->view->location || (source && !node->record)) continue;
    if (node->folder == GraphNode::Folder::Foreign) throw Error(Fault::Data, node->obstacle);
    publications.push_back({.kind = source ? Publication::Kind::Remove : Publication::Kind::Drop,
                            .id = graph.idOf(*node),
                            .record = {.folder = folderOf(graph, *node)},
                            .history = eventFor(*node, "dropped")});
    changed.push_back({.view = node->view->name, .key = node->key, .status = Status::NoData, .reason = "dropped"});
  }
  sitting.publisher.publishAll(std::move(publications));
  return changed;
}

std::vector<std::string> undeclaredNames(const Project& project, Store& store) {
  auto names = store.storedNames();
  std::erase_if(names, [&](const std::string& stored) {
    const View* view = project.findView(viewNameIn(stored));
    return view && (view->broken || storedName(*view) == stored);
  });
  return names;
}

size_t removeStored(Sitting& sitting, const std::string& stored) {
  std::vector<Publication> publications;
  sitting.store.forEachRecord(stored, [&](std::string_view key, std::string_view packed) {
    publications.push_back(
        {.kind = Publication::Kind::Remove,
         .id = {stored, std::string(key)},
         .record = {.folder = unpack<Record>(packed).folder},
         .history = HistoryEntry::now(viewNameIn(stored), std::string(key), "dropped", "no longer declared")});
  });
  const size_t count = publications.size();
  sitting.publisher.publishAll(std::move(publications));
  return count;
}

}  // namespace drover
