#include "scheduler/planning/inventory.h"

#include <fmt/format.h>

#include <set>
#include <unordered_set>

#include "engine/storage/locations.h"
#include "scheduler/publishing/folders.h"
#include "system/file_stamp.h"
#include "views/partition.h"

namespace drover {
namespace {

void sortKeys(const View& view, Keys& keys) {
  const auto precedes = [&](const auto& a, const auto& b) { return keyPrecedes(view, a, b); };
  if (!std::ranges::is_sorted(keys, precedes)) std::ranges::sort(keys, precedes);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
}

// The parameter that a part of a dependency is made from, if the part's value tells the parameter's.
const Piece* determiningPiece(const Dependency::Target& target, size_t part) {
  if (target.parts[part].empty()) return nullptr;
  const DependencyTerm& term = target.parts[part].back();
  const auto isBare = [](const Template& end) {
    return end.pieces.size() == 1 && end.pieces[0].kind == Piece::Kind::Parameter;
  };
  const Template& end = term.last && isBare(*term.last) ? *term.last : term.first;
  if (!isBare(end)) return nullptr;
  const Piece& piece = end.pieces[0];
  const ParameterType theirs = target.view->parameters[part].type;
  return !isPeriod(piece.type) || !isPeriod(theirs) || theirs <= piece.type ? &piece : nullptr;
}

// The reader's values, as far as one partition of the target tells them.
std::optional<PartialValues> readerOf(const Dependency::Target& target, const Values& theirs, const View& reader,
                                      const Calendar& calendar) {
  PartialValues ours(reader.parameters.size());
  for (size_t part = 0; part < theirs.size(); ++part) {
    const Piece* piece = determiningPiece(target, part);
    if (!piece) continue;
    const ParameterType type = target.view->parameters[part].type;
    auto& value = ours[piece->parameter];
    if (isPeriod(piece->type) && isPeriod(type)) {
      value = ordinalText(piece->type,
                          calendar.convert(type, *parseOrdinal(type, theirs[part]), piece->type).first - piece->shift);
    } else {
      value = canonicalValue(piece->type, theirs[part]);
      if (!value) return std::nullopt;
      if (piece->shift != 0) value = ordinalText(piece->type, *parseOrdinal(piece->type, *value) - piece->shift);
    }
  }
  return ours;
}

// The lowest is the best guide to which partitions a reader has: it tells the most parameters, with no shift.
std::tuple<int, bool, bool> rankOf(const Dependency::Target& target, const View& reader) {
  std::set<size_t> told;
  bool shifted = false;
  for (size_t part = 0; part < target.parts.size(); ++part) {
    if (const Piece* piece = determiningPiece(target, part)) {
      told.insert(piece->parameter);
      shifted = shifted || piece->shift != 0;
    }
  }
  const bool optional = std::ranges::any_of(reader.dependencies, [&](const Dependency& dependency) {
    return dependency.optional && std::ranges::contains(dependency.targets, target.view, &Dependency::Target::view);
  });
  return {-static_cast<int>(told.size()), optional, shifted};
}

// The parts of a target that are the same for all readers, such as the `de` of sales/de/${day}.
Selection fixedPartsOf(Dependency::Target target, const Calendar& calendar, int64_t now) {
  for (auto& terms : target.parts) {
    const auto varies = [](const DependencyTerm& term) {
      return term.first.has(Piece::Kind::Parameter) || (term.last && term.last->has(Piece::Kind::Parameter));
    };
    if (std::ranges::any_of(terms, varies)) terms.clear();
  }
  return selectionOf(target, {}, calendar, now);
}

// Folders that we published, but whose records were lost with the state. Their readers must not pass them over.
Keys unrecordedKeys(const Project& project, Shelf& shelf) {
  std::unordered_set<std::string_view> recorded;
  for (const auto& [key, node] : shelf.nodes) {
    if (node.record) recorded.insert(node.record->folder);
  }
  Keys keys;
  const size_t start = project.folderOf(shelf.view).native().size() + 1;
  for (const Path& folder : expandGlob(project.root / shelf.location.globOfAll())) {
    if (recorded.contains(std::string_view(folder.native()).substr(start)) || isForeign(folder, nullptr)) continue;
    const auto values = shelf.location.parse(project.shortPath(folder));
    if (values && !listFolder(folder.c_str()).empty()) keys.push_back(keyOf(*values));
  }
  return keys;
}

}  // namespace

bool keyPrecedes(const View& view, const std::string& a, const std::string& b) {
  if (!std::ranges::contains(view.parameters, ParameterType::Int, &Parameter::type)) return a < b;
  const Values left = valuesOf(a), right = valuesOf(b);
  for (const auto& [parameter, x, y] : std::views::zip(view.parameters, left, right)) {
    if (x != y)
      return parameter.type == ParameterType::Int ? parseOrdinal(parameter.type, x) < parseOrdinal(parameter.type, y)
                                                  : x < y;
  }
  return false;
}

GraphNode& Shelf::node(const std::string& key) {
  const auto [entry, added] = nodes.try_emplace(key);
  GraphNode& node = entry->second;
  if (added) {
    node.view = &view;
    node.key = key;
    node.range = rangeOf(valuesOf(key));
  }
  return node;
}

GraphNode::Range Shelf::rangeOf(const Values& values) const {
  if (values.size() != declared.size()) return GraphNode::Range::Outside;
  auto range = GraphNode::Range::Inside;
  for (size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = view.parameters[i];
    if (declared[i].contains(parameter.type, values[i])) continue;
    if (!parameter.from.empty() && parseOrdinal(parameter.type, values[i]) < declared[i].ranges[0].first)
      return GraphNode::Range::Before;
    range = GraphNode::Range::Outside;
  }
  return range;
}

bool Shelf::isFullyDeclared() const { return std::ranges::all_of(declared, &ValueSet::isFinite); }

const std::map<std::string, std::vector<Path>>& Shelf::delivered() {
  if (!deliveries) deliveries = location.deliveries();
  return *deliveries;
}

Inventory::Inventory(const Project& project, Store& store, int64_t now,
                     std::function<std::vector<const View*>(const View&)> unlisted)
    : project_(project), store_(store), now_(now), unlisted_(std::move(unlisted)), shelves_(project.views.size()) {}

Shelf& Inventory::shelf(const View& view) {
  if (shelves_[view.index]) return *shelves_[view.index];
  Shelf& shelf = *(shelves_[view.index] = std::make_unique<Shelf>(project_, view));
  for (const auto& parameter : view.parameters) {
    shelf.declared.push_back(ValueSet::declaredBy(parameter, project_.settings.calendar, now_));
  }
  store_.forEachRecord(shelf.stored, [&](std::string_view key, std::string_view packed) {
    Unpacker{packed}(shelf.node(std::string(key)).record.emplace());
  });
  if (shelf.nodes.empty() && !store_.storedNames(view.name).empty()) {
    shelf.obstacle = fmt::format(
        "its parameters changed, and the old data is in the way: remove it with `drover drop --undeclared {}`",
        view.name);
  }
  for (auto& [key, mark] : store_.marks(shelf.stored)) {
    GraphNode& node = shelf.node(key);
    if (mark.kind == Mark::Kind::Invalidated) {
      node.invalidatedAt = mark.at;
    } else if (mark.kind == Mark::Kind::Dropped) {
      node.dropped = true;
    } else if (!node.failure || node.failure->at < mark.at) {
      node.failure = std::make_unique<Mark>(std::move(mark));
    }
  }
  return shelf;
}

std::vector<Dependency::Target> Inventory::origins(const View& view) {
  if (view.isSource() || shelf(view).isFullyDeclared()) return {};
  if (view.producer) return {implicitTarget(view, *view.producer)};
  std::vector<Dependency::Target> targets;
  for (const auto& dependency : view.dependencies) targets.append_range(dependency.targets);
  for (const View* table : unlisted_(view)) {
    if (!std::ranges::contains(targets, table, &Dependency::Target::view))
      targets.push_back(implicitTarget(view, *table));
  }
  std::erase_if(targets, [&](const auto& target) { return std::get<0>(rankOf(target, view)) == 0; });
  return targets;
}

Keys Inventory::derive(Shelf& shelf, const std::vector<Dependency::Target>& origins) {
  const View& view = shelf.view;
  const Calendar& calendar = project_.settings.calendar;
  std::map<std::tuple<int, bool, bool>, std::set<PartialValues>> byRank;
  std::vector<std::set<std::string>> seen(view.parameters.size());
  for (const auto& target : origins) {
    const auto& theirs = this->shelf(*target.view).known;
    if (!theirs) continue;  // it depends on this view in turn
    const Selection fixed = fixedPartsOf(target, calendar, now_);
    const auto rank = rankOf(target, view);
    for (const auto& key : *theirs) {
      auto ours = fixed.contains(key) ? readerOf(target, valuesOf(key), view, calendar) : std::nullopt;
      if (!ours) continue;
      for (size_t i = 0; i < seen.size(); ++i) {
        if ((*ours)[i]) seen[i].insert(*(*ours)[i]);
      }
      byRank[rank].insert(std::move(*ours));
    }
  }
  Keys keys;
  if (byRank.empty()) return keys;
  for (const PartialValues& partial : byRank.begin()->second) {
    std::vector<Values> choices;
    for (size_t i = 0; i < partial.size(); ++i) {
      const ValueSet& declared = shelf.declared[i];
      choices.push_back(partial[i]            ? Values{*partial[i]}
                        : declared.isFinite() ? declared.list(view.parameters[i].type)
                                              : Values(seen[i].begin(), seen[i].end()));
    }
    keys.append_range(combinations(choices));
  }
  return keys;
}

const Keys& Inventory::known(const View& wanted) {
  struct Step {
    Shelf& shelf;
    std::vector<Dependency::Target> origins;
    size_t next = 0;
  };
  std::vector<Step> path;
  std::set<const View*> entered;
  const auto enter = [&](const View& view) {
    if (!shelf(view).known && entered.insert(&view).second) path.push_back({shelf(view), origins(view)});
  };
  for (enter(wanted); !path.empty();) {
    Step& step = path.back();
    if (step.next < step.origins.size()) {
      enter(*step.origins[step.next++].view);
      continue;
    }
    Shelf& shelf = step.shelf;
    const View& view = shelf.view;
    Keys keys;
    if (shelf.isFullyDeclared()) {
      std::vector<Values> choices;
      for (const auto& [set, parameter] : std::views::zip(shelf.declared, view.parameters))
        choices.push_back(set.list(parameter.type));
      keys = combinations(choices);
    } else {
      keys = view.isSource() ? Keys(std::from_range, std::views::keys(shelf.delivered())) : derive(shelf, step.origins);
      if (!view.isSource()) keys.append_range(unrecordedKeys(project_, shelf));
      std::erase_if(keys, [&](const auto& key) { return shelf.rangeOf(valuesOf(key)) != GraphNode::Range::Inside; });
    }
    for (const auto& [key, node] : shelf.nodes) {
      if (node.range == GraphNode::Range::Inside && shelf.isFullyDeclared()) continue;
      // A record from before a parameter's type changed may name no partition now.
      if ((node.record || node.failure) && Selection::whole(view).contains(key)) keys.push_back(key);
    }
    sortKeys(view, keys);
    shelf.known = std::move(keys);
    path.pop_back();
  }
  return *shelf(wanted).known;
}

Keys Inventory::partitionsOf(const Selection& selection) {
  const View& view = *selection.view;
  if (std::ranges::all_of(selection.parts, &ValueSet::all)) return known(view);
  Shelf& shelf = this->shelf(view);
  std::vector<bool> spelt;
  std::vector<Values> speltValues, choices;
  for (size_t i = 0; i < selection.parts.size(); ++i) {
    const ValueSet& part = selection.parts[i];
    spelt.push_back(part.isFinite());
    if (part.isFinite()) speltValues.push_back(part.list(view.parameters[i].type));
    if (part.isFinite() || shelf.declared[i].isFinite()) {
      choices.push_back(part.isFinite() ? speltValues.back() : shelf.declared[i].list(view.parameters[i].type));
    }
  }
  Keys keys = choices.size() == spelt.size() ? combinations(choices) : Keys();
  if (speltValues.size() < spelt.size()) {
    const auto [index, added] = shelf.knownByParts.try_emplace(spelt);
    for (const auto& key : added ? std::span(known(view)) : std::span<const std::string>()) {
      Values values;
      for (auto&& [isSpelt, value] : std::views::zip(spelt, valuesOf(key))) {
        if (isSpelt) values.push_back(std::move(value));
      }
      index->second[keyOf(values)].push_back(key);
    }
    for (const auto& values : combinations(speltValues)) keys.append_range(index->second[values]);
    std::erase_if(keys, [&](const auto& key) { return !selection.contains(key); });
  }
  sortKeys(view, keys);
  return keys;
}

}  // namespace drover
