#include "scheduler/running/agenda.h"

#include "scheduler/planning/assess.h"

namespace drover {

Agenda::Agenda(const Graph& graph, bool retryFailures, std::function<void(const GraphNode&)> changed)
    : calendar_(graph.project().settings.calendar), retryFailures_(retryFailures), changed_(std::move(changed)) {
  for (GraphNode* node : graph.nodes()) {
    if (!node->isPending()) continue;
    Task& task = tasks_[node];
    for (const Edge& edge : node->needs) {
      if (edge.kind == Edge::Kind::Expired || !edge.node->isPending()) continue;
      tasks_.at(edge.node).readers.push_back(node);
      ++task.waitsFor;
    }
    if (task.waitsFor == 0) makeReady(*node);
  }
  unsettled_ = tasks_.size();
}

void Agenda::makeReady(GraphNode& node) {
  ready_.emplace(node.periodEnd(calendar_).value_or(INT64_MAX), -int64_t{node.order}, &node);
}

GraphNode* Agenda::take() {
  for (; !retries_.empty() && retries_.begin()->first <= Clock::now(); retries_.erase(retries_.begin())) {
    makeReady(*retries_.begin()->second);
  }
  while (!ready_.empty()) {
    GraphNode* node = std::get<GraphNode*>(ready_.top());
    ready_.pop();
    if (node->isPending()) return node;  // or it was cancelled
  }
  return nullptr;
}

void Agenda::settle(GraphNode& node, Verdict verdict) {
  node.verdict = std::move(verdict);
  for (std::deque settled{&node}; !settled.empty(); settled.pop_front()) {
    --unsettled_;
    changed_(*settled.front());
    for (GraphNode* reader : tasks_.at(settled.front()).readers) {
      if (--tasks_.at(reader).waitsFor > 0 || !reader->isPending()) continue;
      reader->verdict = assess(*reader, retryFailures_);
      reader->isPending() ? makeReady(*reader) : settled.push_back(reader);
    }
  }
}

void Agenda::retryAfter(GraphNode& node, double seconds) {
  retries_.emplace(Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds)),
                   &node);
}

}  // namespace drover
