// Runs what a graph's verdicts ask for. Each slot has a thread and a worker process; one more thread publishes, in
// groups, so that syncs and commits are shared.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <vector>

#include "scheduler/running/agenda.h"
#include "scheduler/running/attempt.h"
#include "scheduler/running/run_log.h"
#include "scheduler/running/worker.h"
#include "scheduler/state/activity.h"

namespace drover {

class Build {
 public:
  // `store` is the publisher's, and not the graph's. With `mayDefer`, a script that cannot be understood before more
  // data is there is left `waiting` for another build. All events are set.
  Build(RunContext context, Store& store, const Request& request, const BuildEvents& events, bool mayDefer);

  void run();
  size_t cancel(const std::vector<Selection>& selections);  // from any thread

  bool deferredAny() const { return deferredAny_; }
  bool publishedAny() const { return publishedAny_; }
  bool metBadDefinition() const { return metBadDefinition_; }

 private:
  using Guard = std::unique_lock<std::mutex>;

  struct Finished {
    GraphNode* node = nullptr;
    HistoryEntry history;
  };
  struct Note {
    PartitionId id;
    HistoryEntry history;
    std::optional<Mark> mark;
  };

  bool isStopping() const;
  bool isOver() const;
  void announce(const GraphNode& node);

  void workInSlot();
  bool understand(GraphNode& node);
  void shareResources(Settings& settings, uint64_t inputBytes) const;
  Supervision supervise(const GraphNode& node, RunLog& log);
  void attempt(GraphNode& node, Worker& worker, Guard& guard);
  void fail(GraphNode& node, const Failure& failure, HistoryEntry history);
  void giveUp(GraphNode& node, Mark::Kind kind, const std::string& why, HistoryEntry history);

  void publishUntilOver();
  void publishGroup(Guard& guard);
  void storeNotes(const std::vector<Note>& notes);
  void accept(GraphNode& node, PublicationSet& set);

  RunContext context_;
  const Project& project_;
  Store& store_;
  const Request& request_;
  const BuildEvents& events_;
  bool mayDefer_;
  unsigned cores_, slots_ = 0;
  uint64_t memory_;

  std::mutex mutex_;  // for the graph, and all below
  std::condition_variable slotsWake_, publisherWakes_;
  Activity activity_;
  Agenda agenda_;
  std::set<const GraphNode*> active_;  // running, or about to be published
  std::set<const GraphNode*> cancelled_;
  std::map<const GraphNode*, unsigned> failures_;
  std::vector<Finished> finished_;
  std::vector<PublicationSet> sets_;  // of the finished
  Agenda::Clock::time_point firstFinishedAt_;
  std::vector<Note> notes_;
  bool broken_ = false;  // a thread ended with an exception
  bool deferredAny_ = false, publishedAny_ = false, metBadDefinition_ = false;
};

}  // namespace drover
