#include "scheduler/planning/graph.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnostics/located.h"
#include "scheduler/planning/assess.h"
#include "scheduler/planning/disk.h"
#include "system/paths.h"
#include "views/partition.h"
#include "views/view_reader.h"

namespace drover {
namespace {

constexpr size_t kMistakesWorthFinding = 20;  // in a row in one view; its other partitions will have the same

// The usual dependency, `other/${day}`, for which no value need be worked out.
bool hasSameKey(const Dependency::Target& target, const View& reader) {
  if (target.parts.size() != reader.parameters.size()) return false;
  for (size_t i = 0; i < target.parts.size(); ++i) {
    const auto& terms = target.parts[i];
    if (terms.size() != 1 || terms[0].last || terms[0].first.pieces.size() != 1) return false;
    const Piece& piece = terms[0].first.pieces[0];
    if (piece.kind != Piece::Kind::Parameter || piece.parameter != i || piece.type != target.view->parameters[i].type ||
        piece.shift != 0 || piece.edge != Piece::Edge::None || !piece.text.empty()) {
      return false;
    }
  }
  return true;
}

Keys keysUsed(const GraphNode& node, const View& view, std::string_view dependency) {
  Keys keys;
  if (!node.record) return keys;
  for (const auto& input : unpackInputs(node.record->inputs)) {
    if (input.view == view.name && input.dependency == dependency) keys.emplace_back(input.key);
  }
  return keys;
}

// The values that a path inside the view's folder spells out.
PartialValues valuesInFolder(const View& view, const Path& inside) {
  PartialValues values(view.parameters.size());
  for (const Path& level : inside) {
    for (size_t i = 0; i < values.size(); ++i) {
      const std::string start = view.parameters[i].name + "=";
      if (level.native().starts_with(start) && !isGlob(level.native()))
        values[i] = unescapeValue(level.native().substr(start.size()));
    }
  }
  return values;
}

Error cycleError(std::span<const std::pair<GraphNode*, size_t>> cycle) {
  constexpr size_t kShown = 8;
  std::vector<std::string> names;
  for (const auto& [node, next] : cycle | std::views::take(kShown)) names.push_back(node->name());
  if (cycle.size() > kShown) names.emplace_back("..");
  names.push_back(names.front());
  const auto& [last, next] = cycle.back();
  const Dependency* dependency = last->needs[next - 1].dependency;
  const View& writer = last->view->writer();
  return {Fault::Definition, fmt::format("dependency cycle: {}", fmt::join(names, " -> ")),
          dependency ? dependency->span : writer.transformation->span,
          dependency ? "" : "a table or a path that a script reads is a dependency; list it to choose its partitions"};
}

}  // namespace

Selection selectionOfValues(const View& view, const PartialValues& values) {
  Selection selection = Selection::whole(view);
  for (const auto& [part, parameter, value] : std::views::zip(selection.parts, view.parameters, values)) {
    const auto ordinal = value ? parseOrdinal(parameter.type, *value) : std::nullopt;
    if (ordinal) part = {false, {{*ordinal, *ordinal}}};
    if (value && parameter.type == ParameterType::String) part = {false, {}, {*value}};
  }
  return selection;
}

Graph::Graph(std::shared_ptr<const Project> project, Store& store, int64_t now)
    : project_(std::move(project)),
      store_(store),
      now_(now),
      watches_(project_->root, store),
      inspector_(*project_, watches_, now),
      fingerprints_(project_->settings.state),
      inventory_(*project_, store, now, [this](const View& view) { return unlistedViews(view); }) {}

void Graph::expand(const std::vector<Selection>& selections, const Request& request) {
  {
    const auto consistent = store_.read();
    for (const auto& selection : selections) select(selection, request);
    for (size_t i = 0; i < ordered_.size(); ++i) resolve(*ordered_[i]);  // which adds to them
  }
  fingerprints_.save();
  sort();
  if (!request.paused.empty()) {
    const auto paused = parsePatterns(*project_, request.paused, now_);
    for (GraphNode* node : ordered_) node->paused = anyContains(paused, node->view->name, node->key);
  }
  lookAtDisk(*project_, inventory_, watches_, request);
}

GraphNode& Graph::want(GraphNode& node) {
  if (std::exchange(node.wanted, true)) return node;
  if (ordered_.size() == kMaxPartitions) {
    throw Error(Fault::Definition, fmt::format("this needs more than {} partitions", kMaxPartitions), {},
                "ask for fewer at a time");
  }
  ordered_.push_back(&node);
  shelfOf(node).wanted.push_back(&node);
  return node;
}

void Graph::select(const Selection& selection, const Request& request) {
  const View& view = *selection.view;
  Shelf& shelf = inventory_.shelf(view);
  const Keys keys = inventory_.partitionsOf(selection);
  if (keys.empty() && view.transformation && !request.unattended) {
    const Inspection& sample = inspector_.sample(view);
    if (sample.error && !sample.needsData) noteMistake(*sample.error);
  }
  bool any = false;
  for (const auto& key : keys) {
    GraphNode& node = shelf.node(key);
    if (node.range != GraphNode::Range::Inside && !node.record) continue;
    any = want(node).selected = true;
    const bool named = !request.unattended && (selection.byName || (request.force && !node.dropped));
    for (GraphNode* each : {&node, view.producer ? &inventory_.shelf(*view.producer).node(key) : &node}) {
      each->named = each->named || named;
      each->forced = request.force;
    }
  }
  if (!any && !keys.empty() && selection.byName) {
    throw Error(Fault::Definition,
                fmt::format("{} is outside the values that the view declares", partitionName(view.name, keys[0])),
                view.yaml()["parameters"].span());
  }
}

Inspection Graph::inspectAfresh(const View& view, const Values& values) {
  const auto mistaken = mistakes_.find(&view);
  if (mistaken != mistakes_.end() && mistaken->second.first >= kMistakesWorthFinding) return mistaken->second.second;
  Inspection inspection = inspector_.inspect(view, values);
  inspection.outputs = std::vector<TableLayout>();
  if (inspection.error && !inspection.needsData) {
    mistakes_[&view] = {mistaken == mistakes_.end() ? 1 : mistaken->second.first + 1, inspection};
  } else {
    mistakes_.erase(&view);
  }
  return inspection;
}

void Graph::inspect(GraphNode& node, const Values& values) {
  const View& view = *node.view;
  if (node.record && inspector_.stillHolds(view, node.record->fingerprint)) return;
  auto cached = fingerprints_.find(node.name());
  if (cached && !inspector_.stillHolds(view, *cached)) cached.reset();
  node.inspection = std::make_unique<Inspection>(cached ? Inspection{std::move(*cached)} : inspectAfresh(view, values));
  if (!node.inspection->error) fingerprints_.keep(node.name(), node.fingerprint(), !cached);

  Fingerprint& fingerprint = node.inspection->fingerprint;
  if (node.record && node.record->fingerprint.definition == fingerprint.definition) {
    Reads reads = Reads::from(fingerprint.reads);
    reads.opened = Reads::from(node.record->fingerprint.reads).opened;
    fingerprint.reads = reads.packed();
  }
}

void Graph::resolve(GraphNode& node) {
  const View& view = *node.view;
  if (node.range != GraphNode::Range::Inside && !node.record) return;
  const Values values = valuesOf(node.key);
  if (view.isSource()) {
    node.delivery = &watches_.at(shelfOf(node).location.of(values), Sight::Data);
    return;
  }
  if (node.dropped && !node.named) return;
  if (view.producer)
    return node.needs.push_back({&want(inventory_.shelf(*view.producer).node(node.key)), nullptr, Edge::Kind::Writer});

  for (const auto& output : view.outputs) {
    GraphNode& written = want(inventory_.shelf(*output.view).node(node.key));
    written.range = node.range;
    node.outputs.push_back(&written);
  }
  if (!view.rebuildFrom.empty()) {
    const size_t period = *view.shortestPeriod();
    const ParameterType type = view.parameters[period].type;
    node.tooOld =
        parseOrdinal(type, values[period]) < project_->settings.calendar.resolve(type, view.rebuildFrom, now_)->first;
  }
  inspect(node, values);
  for (const auto& dependency : view.dependencies) {
    for (const auto& target : dependency.targets) {
      locatedAt(dependency.span, [&] { addEdges(node, target, &dependency, values); });
    }
  }
  const Reads reads = Reads::from(node.fingerprint().reads);
  for (const auto& name : reads.tables) {
    const View& table = *project_->findTable(name);
    const bool listed = std::ranges::any_of(view.dependencies, [&](const Dependency& dependency) {
      return std::ranges::contains(dependency.targets, &table, &Dependency::Target::view);
    });
    // HCatStorer looks its table up too, and a script with a mistake does not say which of the two it did.
    const bool written = node.inspection && node.inspection->error && (&table == &view || table.producer == &view);
    if (listed || written) continue;
    locatedAt(view.transformation->span, [&] { addEdges(node, implicitTarget(view, table), nullptr, values); });
  }
  for (const auto& path : reads.paths) addPath(node, path);
  for (const auto& input : view.inputs) {
    node.files.push_back(
        {&watches_.at(Location(*project_, view, input.value).of(values), Sight::Code), FileRead::Kind::Listed});
  }
  for (const auto& file : reads.opened) node.files.push_back({&watches_.at(file, Sight::Code), FileRead::Kind::Opened});
}

void Graph::addEdge(GraphNode& node, GraphNode& input, const Dependency* dependency, Edge::Kind kind) {
  if (input.range != GraphNode::Range::Before) return node.needs.push_back({&want(input), dependency, kind});
  const Edge expired{&input, dependency, Edge::Kind::Expired};
  if (std::ranges::contains(keysUsed(node, *input.view, expired.name()), input.key)) node.needs.push_back(expired);
}

void Graph::addEdges(GraphNode& node, const Dependency::Target& target, const Dependency* dependency,
                     const Values& values) {
  const View& view = *target.view;
  Shelf& shelf = inventory_.shelf(view);
  if (hasSameKey(target, *node.view)) return addEdge(node, shelf.node(node.key), dependency, Edge::Kind::Required);

  const Selection selection = selectionOf(target, values, project_->settings.calendar, now_);
  Keys keys = inventory_.partitionsOf(selection);
  if (std::ranges::all_of(selection.parts, &ValueSet::isFinite)) {
    for (const auto& key : keys) addEdge(node, shelf.node(key), dependency, Edge::Kind::Required);
    return;
  }
  // What a wildcard matched before stays an input, so that its loss is noticed.
  const auto precedes = [&](const auto& a, const auto& b) { return keyPrecedes(view, a, b); };
  Keys lost;
  std::ranges::set_difference(keysUsed(node, view, Edge{.dependency = dependency}.name()), keys,
                              std::back_inserter(lost), precedes);
  std::erase_if(lost, [&](const auto& key) { return !selection.contains(key); });
  std::ranges::inplace_merge(keys, keys.insert(keys.end(), lost.begin(), lost.end()), precedes);

  const bool declared = std::ranges::all_of(std::views::zip(selection.parts, shelf.declared), [](const auto& pair) {
    return std::get<0>(pair).isFinite() || std::get<1>(pair).isFinite();
  });
  for (const auto& key : keys) {
    GraphNode& input = shelf.node(key);
    const bool required = declared && input.range == GraphNode::Range::Inside && !input.dropped;
    addEdge(node, input, dependency, required ? Edge::Kind::Required : Edge::Kind::Matched);
  }
  // A key with no values names no partition, so it has no data: it stands for the view as a whole.
  if (keys.empty()) node.needs.push_back({&shelf.node(""), dependency, Edge::Kind::Matched});
}

std::vector<Selection> Graph::partitionsAt(const std::string& path) {
  std::vector<Selection> found;
  const Path full = project_->root / path;
  if (isWithin(full, project_->settings.warehouse)) {
    const Path inside = full.lexically_relative(project_->settings.warehouse);
    const std::string start(inside == "." ? "" : fixedStart(inside.native()));
    const std::string name = start.substr(0, start.find('/', start.find('/') + 1));
    for (auto view = std::ranges::lower_bound(project_->views, name, {}, &View::name);
         view != project_->views.end() && view->name.starts_with(name); ++view) {
      if (view->location || (inside != "." && !mayOverlap(inside, view->name))) continue;
      found.push_back(selectionOfValues(*view, valuesInFolder(*view, inside)));
    }
    if (!found.empty()) return found;
  }
  if (!sourcesByStart_) {
    sourcesByStart_.emplace();
    for (const auto& view : project_->views) {
      if (view.location) sourcesByStart_->emplace(fixedStart(Location(*project_, view).globOfAll()), &view);
    }
  }
  for (Path start = fixedStart(path);; start = start.parent_path()) {
    for (auto [source, end] = sourcesByStart_->equal_range(start.native()); source != end; ++source) {
      const View& view = *source->second;
      for (Path part = path; part.has_relative_path() && part.native().size() >= start.native().size();
           part = part.parent_path()) {
        const auto values = inventory_.shelf(view).location.parse(part.native());
        if (values && std::ranges::none_of(*values, isGlob))
          return {selectionOfValues(view, {values->begin(), values->end()})};
      }
    }
    if (!start.has_relative_path()) return found;
  }
}

void Graph::addPath(GraphNode& node, const std::string& path) {
  const auto selections = partitionsAt(path);
  for (const auto& selection : selections) {
    Shelf& shelf = inventory_.shelf(*selection.view);
    const bool spelt = std::ranges::all_of(selection.parts, &ValueSet::isFinite);
    Keys keys = inventory_.partitionsOf(selection);
    if (!spelt) {
      std::erase_if(keys, [&](const auto& key) { return !mayOverlap(path, shelf.location.of(valuesOf(key))); });
      if (keys.empty()) node.needs.push_back({&shelf.node(""), nullptr, Edge::Kind::Matched});
    }
    for (const auto& key : keys)
      addEdge(node, shelf.node(key), nullptr, spelt ? Edge::Kind::Required : Edge::Kind::Matched);
  }
  if (selections.empty()) node.files.push_back({&watches_.at(path, Sight::Data), FileRead::Kind::Loaded});
}

std::vector<const View*> Graph::unlistedViews(const View& view) {
  const Fingerprint* fingerprint = nullptr;
  for (const auto& [key, node] : inventory_.shelf(view).nodes) {
    if (node.record && inspector_.stillHolds(view, node.record->fingerprint)) {
      fingerprint = &node.record->fingerprint;
      break;
    }
  }
  const Reads reads = Reads::from((fingerprint ? *fingerprint : inspector_.sample(view).fingerprint).reads);
  std::vector<const View*> views;
  for (const auto& name : reads.tables) views.push_back(project_->findTable(name));
  for (const auto& path : reads.paths) {
    for (const auto& selection : partitionsAt(path)) views.push_back(selection.view);
  }
  std::erase_if(views, [&](const View* read) { return read == &view || read->producer == &view; });
  return views;
}

void Graph::sort() {
  constexpr uint32_t kNew = 0, kOpen = UINT32_MAX;
  std::vector<GraphNode*> sorted;
  sorted.reserve(ordered_.size());
  std::vector<std::pair<GraphNode*, size_t>> path;  // with the next of its edges
  const auto enter = [&](GraphNode* node) {
    node->order = kOpen;
    path.emplace_back(node, 0);
  };
  for (GraphNode* start : ordered_) {
    if (start->order == kNew) enter(start);
    while (!path.empty()) {
      auto& [node, next] = path.back();
      if (next == node->needs.size()) {
        sorted.push_back(node);
        node->order = sorted.size();
        path.pop_back();
        continue;
      }
      const Edge& edge = node->needs[next++];
      if (edge.kind == Edge::Kind::Expired || !edge.node->wanted) continue;
      if (edge.node->order == kOpen) {
        throw cycleError({std::ranges::find(path, edge.node, &std::pair<GraphNode*, size_t>::first), path.end()});
      }
      if (edge.node->order == kNew) enter(edge.node);
    }
  }
  ordered_ = std::move(sorted);
}

void Graph::assessAll(bool retryFailures) {
  for (GraphNode* node : ordered_) {
    if (const auto kept = keptVerdicts_.empty() ? keptVerdicts_.end() : keptVerdicts_.find(node->name());
        kept != keptVerdicts_.end()) {
      node->verdict = kept->second;
      node->ran = true;
      continue;
    }
    if (node->inspection && node->inspection->error && !node->inspection->needsData)
      node->obstacle = noteMistake(*node->inspection->error);
    node->verdict = assess(*node, retryFailures);
    if (!node->isPending() || !node->view->transformation) continue;
    try {
      inspector_.checkDeletions(*node->view, valuesOf(node->key));
    } catch (const Error& error) {
      node->obstacle = noteMistake(error);
      node->verdict = assess(*node, retryFailures);
    }
  }
}

std::string Graph::noteMistake(const Error& error) {
  for (const auto& each : error.diagnostics()) {
    diagnostics_.try_emplace(
        each.span ? fmt::format("{} {:08} {:08}", each.span.source->name, each.span.line(), each.span.column())
                  : each.message,
        each);
  }
  return summaryOf(error);
}

void Graph::requireNoMistakes() const {
  if (!diagnostics_.empty()) throw Error(Fault::Definition, {std::from_range, std::views::values(diagnostics_)});
}

bool Graph::inspectAgain(GraphNode& node) {
  Inspection again = inspector_.inspect(*node.view, valuesOf(node.key));
  if (again.error) {
    node.inspection->error = std::move(again.error);
    return false;
  }
  const Reads reads = Reads::from(again.fingerprint.reads);
  const auto hasEdge = [&](const std::string& table) {
    return std::ranges::contains(node.needs, project_->findTable(table),
                                 [](const Edge& edge) { return edge.node->view; });
  };
  if (!reads.paths.empty() || !std::ranges::all_of(reads.tables, hasEdge)) return false;
  *node.inspection = std::move(again);
  return true;
}

std::vector<Diagnostic> Graph::mistakesOfViews() {
  std::vector<Diagnostic> all;
  for (const View& view : project_->views) {
    if (!view.transformation) continue;
    try {
      const Inspection& sample = inspector_.sample(view);
      if (sample.error && !sample.needsData) throw Error(*sample.error);
      inspector_.checkDeletions(view, sampleValues(view, project_->settings.calendar, now_));
    } catch (const Error& error) {
      all.append_range(error.diagnostics());
    }
  }
  if (!all.empty()) return all;
  try {
    expand(parsePatterns(*project_, {}, now_), Request());
    assessAll(true);
    requireNoMistakes();
  } catch (const Error& error) {
    return error.diagnostics();
  }
  return all;
}

std::vector<GraphNode*> Graph::nodesByName() const {
  std::vector<GraphNode*> all;
  all.reserve(ordered_.size());
  for (const auto& shelf : inventory_.shelves()) {
    if (!shelf) continue;
    const auto added =
        std::ranges::subrange(all.insert(all.end(), shelf->wanted.begin(), shelf->wanted.end()), all.end());
    const auto precedes = [&](const GraphNode* a, const GraphNode* b) {
      return keyPrecedes(shelf->view, a->key, b->key);
    };
    if (!std::ranges::is_sorted(added, precedes)) std::ranges::sort(added, precedes);
  }
  return all;
}

PartitionStatus Graph::statusOf(const GraphNode& node) const {
  const View& view = *node.view;
  const Verdict& verdict = node.verdict;
  PartitionStatus status{
      view.name, node.key, verdict.status, node.ran, verdict.incomplete, false, project_->mask(verdict.reason)};
  status.exports = exports_.statusesOf(node);
  if (node.delivery && verdict.hasData) {
    status.builtAt = node.delivery->snapshot.changedAt;
    status.bytes = node.delivery->snapshot.bytes;
  } else if (node.hasFolder()) {
    status.builtAt = node.record->builtAt;
    status.rows = node.record->rows;
    status.bytes = node.record->files.bytes;
  }
  const bool complete = (verdict.hasData || (node.hasFolder() && !node.record->incomplete)) && !verdict.incomplete;
  if (view.due && !complete && !node.dropped && node.range == GraphNode::Range::Inside) {
    status.overdue = static_cast<double>(now_ - *node.periodEnd(project_->settings.calendar)) >= *view.due;
  }
  return status;
}

void Graph::remember() {
  std::vector<GraphNode*> refreshed;
  for (GraphNode* node : ordered_) {
    if (!node->record || node->delivery) continue;
    Record& record = *node->record;
    bool changed = std::exchange(node->restamped, false);
    if (node->inspection && !node->inspection->error &&
        node->fingerprint().definition == record.fingerprint.definition) {
      changed = changed || record.fingerprint != node->fingerprint();
      record.fingerprint = node->fingerprint();
    }
    if (node->verdict.status == Status::Materialized && record.incomplete != node->verdict.incomplete) {
      record.incomplete = node->verdict.incomplete;
      changed = true;
    }
    if (changed) refreshed.push_back(node);
  }
  if (refreshed.empty() && !watches_.anyChanged()) return;
  try {
    auto transaction = store_.write();
    for (const GraphNode* node : refreshed) store_.putRecord(idOf(*node), *node->record);
    watches_.save();
    transaction.commit();
  } catch (const Error&) {
    return;  // on a full disk, the next look is merely no quicker
  }
}

}  // namespace drover
