// One stage at work: its source, the flow through its steps, and the sinks that its rows reach.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "engine/embedded/flow.h"
#include "engine/embedded/spool.h"

namespace drover {

// Where rows leave a stage.
struct Exit {
  Sink* sink;  // null: nowhere
  bool keepsOrder;
  Profile::Tally* tally;
  Span span;
};

struct Stage {
  const Stages& stages;
  const Node& head;
  Surroundings surroundings;
  Profile& profile;
  std::function<void(double)> report;  // is told the source's progress now and then, and may throw to cancel
};

// Pushes all rows to the exits, whose sinks it does not finish, since other stages may lead to them too. It stops early
// if all of them are Spools that have enough.
void pushStage(const Stage& stage, std::unique_ptr<Source> rows, const std::map<const Route*, Exit>& exits);

// The rows at the end of a stage that is pulled: see Stages::pulledBy.
std::unique_ptr<Source> pullStage(Stage stage, std::unique_ptr<Source> rows);

}  // namespace drover
