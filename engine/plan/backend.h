// What runs a plan.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/plan/node.h"
#include "engine/runtime/rows.h"

namespace drover {

struct Destination;

// A STORE, for a back end whose own processes write the files.
struct FolderOutput {
  StorageCall call;
  StoreRequest request;                      // without a folder or a destination, only the back end can reach it
  const Destination* destination = nullptr;  // a view's partition or a table, in place of the folder
};

// A STORE, DUMP or ASSERT. The sink was told to keep order if `rows->ordered`.
struct Output {
  NodePtr rows;
  std::shared_ptr<Sink> sink;  // without this or a folder: compute the rows and drop them
  Span span;
  std::optional<FolderOutput> folder;
};

class Backend {
 public:
  virtual ~Backend() = default;

  // Whether an output should have a folder rather than a sink, unless it is a DUMP.
  virtual bool writesFolders() const { return false; }

  // Rewrites the plan, computes the outputs with the work that they share done once, and finishes their sinks in order.
  virtual void run(const std::vector<Output>& outputs, Context& context) = 0;

  // The plan after the rewrites, and how this back end would run it.
  virtual std::string explain(const NodePtr& rows, Context& context) = 0;
};

}  // namespace drover
