// One try at building a partition: from its node to a worker's order, and from the reply to what is published.
#pragma once

#include <string>
#include <vector>

#include "engine/spark/sessions.h"
#include "scheduler/planning/graph.h"
#include "scheduler/publishing/publisher.h"
#include "scheduler/running/order.h"

namespace drover {

// What all attempts of one command share.
struct RunContext {
  Graph& graph;
  Publisher& publisher;
  spark::Sessions& spark;
  std::string runId;
  int64_t runTime = 0;
  std::map<bool, Path> emptyFolders;  // for dependencies without data; with or without an empty file
};

// Only `lookAtInputs` and `discard` may be called while another thread uses the graph.
class Attempt {
 public:
  Attempt(RunContext& context, GraphNode& node);  // all that the node needs is settled

  WorkOrder order();
  uint64_t inputBytes() const;
  void lookAtInputs();  // after the run
  PublicationSet publications(Reply reply, const HistoryEntry& history);
  void discard() const;

 private:
  std::string emptyFolder();
  void addInput(const Edge& edge, ViewBinding& binding);
  std::vector<Table> tables();
  std::vector<std::string> unknownFiles(const std::vector<Path>& filesRead, const Reads& reads) const;

  RunContext& context_;
  const Project& project_;
  GraphNode& node_;
  int64_t startedAt_;
  std::vector<Path> staged_;   // for each output
  std::vector<Watch> inputs_;  // as they were recorded
  std::vector<std::string> editedInputs_;
  bool disturbed_ = false;
};

}  // namespace drover
