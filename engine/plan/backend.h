// What runs a plan.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/plan/node.h"
#include "engine/runtime/rows.h"

namespace drover {

// A STORE, DUMP or ASSERT. The sink was told to keep order if `rows->ordered`.
struct Output {
  NodePtr rows;
  std::shared_ptr<Sink> sink;  // null: compute the rows and drop them
  Span span;
};

class Backend {
 public:
  virtual ~Backend() = default;

  // Rewrites the plan, computes the outputs with the work that they share done once, and finishes their sinks in order.
  virtual void run(const std::vector<Output>& outputs, Context& context) = 0;

  // The plan after the rewrites, and how this back end would run it.
  virtual std::string explain(const NodePtr& rows, Context& context) = 0;
};

}  // namespace drover
