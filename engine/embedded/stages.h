// Cuts a rewritten plan into stages. A stage reads one source and pushes each batch through the Filters, Projects,
// Flattens and Unions that follow it, to every reader at once. So whatever statements share is computed once.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/plan/node.h"

namespace drover {

// One way that a node's rows go.
struct Route {
  enum Kind {
    Through,  // at once through `node`, in the same stage
    Into,     // into input `index` of `node`, which starts a later stage
    Scalar,
    Output,  // number `index`
  };

  Kind kind;
  const Node* node = nullptr;
  size_t index = 0;
};

class Stages {
 public:
  explicit Stages(std::vector<NodePtr> roots);

  // The nodes that start stages, in the order in which they run.
  const std::vector<const Node*>& heads() const { return heads_; }
  const std::vector<Route>& routes(const Node& node) const { return routes_.at(&node); }

  // If all that a stage does is feed one input of a Join, batch for batch, the Join pulls its rows when it runs, and
  // they need not be held. This gives that input.
  std::optional<Route> pulledBy(const Node& head) const;

  // The Limit that is the only reader of a node's rows, if it needs no scalar.
  const Node* limitAfter(const Node& node) const;

  // The nodes of a stage, each once, the head first.
  std::vector<const Node*> nodesOf(const Node& head) const;

 private:
  void findPulled();

  std::vector<NodePtr> order_;
  std::vector<const Node*> heads_;
  std::unordered_map<const Node*, std::vector<Route>> routes_;
  std::unordered_map<const Node*, Route> pulled_;
};

}  // namespace drover
