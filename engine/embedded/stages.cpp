#include "engine/embedded/stages.h"

#include <algorithm>
#include <unordered_set>

#include "engine/plan/walk.h"

namespace drover {
namespace {

constexpr size_t kLongestStage = 500;  // steps; each is a frame on the stack while a batch passes
constexpr size_t kLongestPull = 4;     // Joins that stream into each other, and so hold their rows all at once

bool isRowWise(const Node& node) {
  return node.as<step::Filter>() || node.as<step::Project>() || node.as<step::Flatten>() || node.as<step::Union>();
}

}  // namespace

Stages::Stages(std::vector<NodePtr> roots) : order_(inputsFirst(roots)) {
  struct Place {
    size_t position;
    size_t firstRows;  // the position of the earliest head whose rows reach the node
    size_t depth;
  };
  std::unordered_map<const Node*, Place> places;
  for (const auto& node : order_) {
    const size_t position = places.size();
    Place place{position, position, 0};
    for (const auto& input : node->inputs) {
      place.firstRows = std::min(place.firstRows, places.at(input.get()).firstRows);
      place.depth = std::max(place.depth, places.at(input.get()).depth + 1);
    }
    bool isHead = !isRowWise(*node) || place.depth > kLongestStage;
    for (const auto& scalar : scalarsOf(*node)) {
      // The node's rows must wait if they would arrive before the scalar is known.
      isHead |= places.at(scalar.get()).position >= place.firstRows;
      auto& routes = routes_.at(scalar.get());
      if (!std::ranges::contains(routes, Route::Scalar, &Route::kind)) routes.push_back({Route::Scalar, scalar.get()});
    }
    places[node.get()] = isHead ? Place{position, position, 0} : place;
    if (isHead) heads_.push_back(node.get());
    routes_[node.get()];
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      const size_t input = node->as<step::Union>() ? 0 : i;
      routes_.at(node->inputs[i].get()).push_back({isHead ? Route::Into : Route::Through, node.get(), input});
    }
  }
  for (size_t i = 0; i < roots.size(); ++i) routes_.at(roots[i].get()).push_back({Route::Output, roots[i].get(), i});
  findPulled();
}

void Stages::findPulled() {
  std::unordered_map<const Node*, size_t> pullsBelow;
  for (const Node* head : heads_) {
    const Node* node = head;
    const auto passesBatches = [&] {
      return !node->as<step::Flatten>() && !node->as<step::Union>() && routes(*node).size() == 1;
    };
    while (passesBatches() && routes(*node).front().kind == Route::Through) node = routes(*node).front().node;
    if (!passesBatches() || pullsBelow[head] == kLongestPull) continue;
    const Route& route = routes(*node).front();
    if (route.kind != Route::Into || !route.node->as<step::Join>()) continue;
    pulled_.emplace(head, route);
    pullsBelow[route.node] = std::max(pullsBelow[route.node], pullsBelow[head] + 1);
  }
}

std::optional<Route> Stages::pulledBy(const Node& head) const {
  const auto found = pulled_.find(&head);
  return found == pulled_.end() ? std::nullopt : std::optional(found->second);
}

const Node* Stages::limitAfter(const Node& node) const {
  for (const Node* at = &node; routes(*at).size() == 1;) {
    const Route& route = routes(*at).front();
    if (route.kind == Route::Scalar || route.kind == Route::Output) break;
    if (const auto* limit = route.node->as<step::Limit>()) return limit->count->usesScalars ? nullptr : route.node;
    if (!route.node->as<step::Project>()) break;
    at = route.node;
  }
  return nullptr;
}

std::vector<const Node*> Stages::nodesOf(const Node& head) const {
  std::vector<const Node*> nodes{&head};
  std::unordered_set<const Node*> seen;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const auto& route : routes(*nodes[i])) {
      if (route.kind == Route::Through && seen.insert(route.node).second) nodes.push_back(route.node);
    }
  }
  return nodes;
}

}  // namespace drover
