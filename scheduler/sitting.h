// One command's look at a project: its own connection to the state, and the graph as of one moment.
#pragma once

#include <memory>
#include <vector>

#include "scheduler/planning/graph.h"
#include "scheduler/publishing/publisher.h"

namespace drover {

struct Sitting {
  // `now`, in seconds, fixes `today`. Throws the mistakes of the project's definitions.
  Sitting(const std::shared_ptr<const Project>& project, Store::Mode mode, int64_t now, const Patience& patience = {});

  // Expands the graph and assesses it. Whatever a dead command left half published is completed first.
  void look(const std::vector<Selection>& selections, const Request& request, bool retryFailures);

  std::vector<Selection> select(const Patterns& patterns) const {
    return parsePatterns(graph.project(), patterns, graph.now());
  }

  Store store;
  Publisher publisher;
  Graph graph;
};

}  // namespace drover
