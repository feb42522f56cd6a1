// Which partition of a build goes next. It runs nothing, and is for one thread at a time.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <queue>
#include <unordered_map>
#include <vector>

#include "scheduler/planning/graph.h"

namespace drover {

class Agenda {
 public:
  using Clock = std::chrono::steady_clock;

  // `changed` hears of every new verdict.
  Agenda(const Graph& graph, bool retryFailures, std::function<void(const GraphNode&)> changed);

  size_t total() const { return tasks_.size(); }
  size_t unsettled() const { return unsettled_; }
  size_t ready() const { return ready_.size(); }

  GraphNode* take();  // the newest partition that can run now, if any

  // The node has this verdict for good. Those that waited for it are assessed again, and so on.
  void settle(GraphNode& node, Verdict verdict);

  void retryAfter(GraphNode& node, double seconds);

 private:
  struct Task {
    size_t waitsFor = 0;
    std::vector<GraphNode*> readers;
  };
  using Rank = std::tuple<int64_t, int64_t, GraphNode*>;

  void makeReady(GraphNode& node);

  const Calendar& calendar_;
  bool retryFailures_;
  std::function<void(const GraphNode&)> changed_;
  std::unordered_map<const GraphNode*, Task> tasks_;
  size_t unsettled_ = 0;
  std::priority_queue<Rank> ready_;
  std::multimap<Clock::time_point, GraphNode*> retries_;
};

}  // namespace drover
