#include "scheduler/running/build.h"

#include <fmt/format.h>

#include <cmath>

#include "scheduler/planning/assess.h"
#include "system/parallel.h"
#include "system/resources.h"

namespace drover {
namespace {

constexpr auto kTick = std::chrono::milliseconds(20);
constexpr auto kLongestLinger = std::chrono::milliseconds(200);  // for more results, while the slots have work
constexpr size_t kLargestGroup = 500;
constexpr double kLongestRetryDelay = 3600;
constexpr uint64_t kLargeInput = 16 << 20;
constexpr unsigned kSharesOfLargeJob = 4;  // the others may well end first

}  // namespace

Build::Build(RunContext context, Store& store, const Request& request, const BuildEvents& events, bool mayDefer)
    : context_(std::move(context)),
      project_(context_.graph.project()),
      store_(store),
      request_(request),
      events_(events),
      mayDefer_(mayDefer),
      cores_(availableCores()),
      memory_(project_.settings.memory.value_or(availableMemory() / 2)),
      activity_(project_.settings.state),
      agenda_(context_.graph, !request.unattended, [this](const GraphNode& node) { announce(node); }) {}

void Build::run() {
  if (agenda_.total() == 0) return;
  slots_ =
      std::min<size_t>(request_.jobs > 0 ? request_.jobs : project_.settings.jobs.value_or(cores_), agenda_.total());
  events_.advanced(0, agenda_.total());
  std::atomic<bool> publisherChosen = false;
  onThreads(slots_ + 1, [&](const std::atomic<bool>& /*failed*/) {
    try {
      publisherChosen.exchange(true) ? workInSlot() : publishUntilOver();
    } catch (...) {
      const Guard guard(mutex_);
      broken_ = true;
      throw;
    }
  });
}

bool Build::isStopping() const {
  return broken_ || (request_.cancelled && *request_.cancelled) || (request_.yield && *request_.yield);
}

bool Build::isOver() const { return broken_ || (active_.empty() && (agenda_.unsettled() == 0 || isStopping())); }

void Build::announce(const GraphNode& node) {
  const PartitionStatus status = context_.graph.statusOf(node);
  activity_.note(status);
  events_.changed(status);
  if (!node.isPending()) events_.advanced(agenda_.total() - agenda_.unsettled(), agenda_.total());
}

size_t Build::cancel(const std::vector<Selection>& selections) {
  const Guard guard(mutex_);
  std::vector<GraphNode*> chosen;
  for (GraphNode* node : context_.graph.nodes()) {
    if (!node->isPending() || !anyContains(selections, node->view->name, node->key)) continue;
    GraphNode* writer = node->view->producer ? node->needs.front().node : node;
    if (cancelled_.insert(writer).second) chosen.push_back(writer);
  }
  for (GraphNode* node : chosen) {
    if (!node->isPending() || active_.contains(node)) continue;
    // One that still waits for its inputs is dealt with when its turn comes.
    if (node->verdict.action == Action::Run)
      giveUp(*node, Mark::Kind::Cancelled, "cancelled", {.startedAt = nowInMillis()});
  }
  return chosen.size();
}

void Build::workInSlot() {
  Worker worker;
  Guard guard(mutex_);
  while (!isStopping() && agenda_.unsettled() > 0) {
    GraphNode* node = agenda_.take();
    if (!node) {
      publisherWakes_.notify_one();
      slotsWake_.wait_for(guard, kTick);
    } else if (cancelled_.contains(node)) {
      giveUp(*node, Mark::Kind::Cancelled, "cancelled", {.startedAt = nowInMillis()});
    } else if (understand(*node)) {
      attempt(*node, worker, guard);
    }
  }
  slotsWake_.notify_all();
  publisherWakes_.notify_one();
}

// Whether the node can run. A script that takes its schema from data is only understood once that data is there.
bool Build::understand(GraphNode& node) {
  if (!node.inspection || !node.inspection->error || context_.graph.inspectAgain(node)) return true;
  if (mayDefer_) {
    deferredAny_ = true;
    agenda_.settle(node,
                   {.status = Status::Waiting, .reason = "waits for the data that its script takes a schema from"});
  } else {
    node.ran = true;
    fail(node, Failure::of(*node.inspection->error), {.startedAt = nowInMillis()});
  }
  return false;
}

void Build::shareResources(Settings& settings, uint64_t inputBytes) const {
  const bool alone = active_.size() == 1 && agenda_.ready() == 0;  // then nothing starts before it ends
  const auto sharers = static_cast<unsigned>(alone ? 1 : std::min<size_t>(slots_, agenda_.unsettled()));
  settings.threads =
      std::min(cores_, std::max(1U, cores_ / sharers) * (inputBytes > kLargeInput ? kSharesOfLargeJob : 1));
  settings.memory = memory_ / sharers;
}

Supervision Build::supervise(const GraphNode& node, RunLog& log) {
  return {.timeout = node.view->timeout,
          .isCancelled =
              [this, &node] {
                const Guard guard(mutex_);
                return broken_ || cancelled_.contains(&node) || (request_.cancelled && *request_.cancelled);
              },
          .log =
              [this, &node, &log](std::string_view line) {
                const std::string masked = project_.mask(std::string(line));
                log.add(masked);
                const Guard guard(mutex_);
                events_.log(node.name(), masked);
              },
          .progress =
              [this, &node](double fraction) {
                const Guard guard(mutex_);
                events_.progress(node.name(), fraction);
              }};
}

void Build::attempt(GraphNode& node, Worker& worker, Guard& guard) {
  active_.insert(&node);
  node.ran = true;
  node.verdict.status = Status::Transforming;
  announce(node);

  HistoryEntry history{.view = node.view->name,
                       .key = node.key,
                       .event = "materialized",
                       .reason = project_.mask(node.verdict.reason),
                       .runId = context_.runId,
                       .startedAt = nowInMillis()};
  Attempt attempt(context_, node);
  RunLog log;
  Reply reply;
  try {
    WorkOrder order = attempt.order();
    shareResources(order.setup.settings, attempt.inputBytes());
    guard.unlock();
    reply = worker.perform(order, supervise(node, log));
    reply.failure ? attempt.discard() : attempt.lookAtInputs();
  } catch (const std::exception&) {
    reply.failure = Failure::ofCurrentException();
  }
  history.seconds = static_cast<double>(nowInMillis() - history.startedAt) / 1000;
  history.log = log.text();

  if (!guard) guard.lock();
  if (reply.failure) return fail(node, *reply.failure, std::move(history));
  if (finished_.empty()) firstFinishedAt_ = Agenda::Clock::now();
  sets_.push_back(attempt.publications(std::move(reply), history));
  finished_.push_back({&node, std::move(history)});
}

void Build::fail(GraphNode& node, const Failure& failure, HistoryEntry history) {
  active_.erase(&node);
  const std::string summary = project_.mask(failure.summary), details = project_.mask(failure.details);
  if (failure.fault == Fault::Cancelled) return giveUp(node, Mark::Kind::Cancelled, summary, std::move(history));

  history.log += details;
  const unsigned earlier = failures_[&node]++;
  if (failure.fault != Fault::Environment || earlier >= node.view->retries.value_or(project_.settings.retries) ||
      isStopping()) {
    metBadDefinition_ = metBadDefinition_ || failure.fault == Fault::Definition;
    events_.failed(node.name(), details);
    return giveUp(node, Mark::Kind::Failed, summary, std::move(history));
  }
  const double delay =
      std::min(std::ldexp(project_.settings.retryDelay, static_cast<int>(earlier)), kLongestRetryDelay);
  events_.log(node.name(), fmt::format("{}; trying again in {:g} s", summary, delay));
  history.event = "failed";
  history.reason = summary;
  notes_.push_back({context_.graph.idOf(node), std::move(history)});
  node.verdict.status = Status::Retrying;
  announce(node);
  agenda_.retryAfter(node, delay);
}

void Build::giveUp(GraphNode& node, Mark::Kind kind, const std::string& why, HistoryEntry history) {
  const bool failed = kind == Mark::Kind::Failed;
  history.view = node.view->name;
  history.key = node.key;
  history.event = failed ? "failed" : "cancelled";
  history.reason = why;
  history.runId = context_.runId;
  Note& note = notes_.emplace_back(context_.graph.idOf(node), std::move(history));
  // What was only interrupted, as when the daemon stops, is taken up again.
  if (failed || cancelled_.contains(&node))
    note.mark = {kind, std::max(note.history.startedAt, node.invalidatedAt), node.attempt(), why};
  agenda_.settle(node, {.status = failed ? Status::Failed : Status::Stale, .blocks = true, .reason = why});
}

void Build::publishUntilOver() {
  Guard guard(mutex_);
  while (!broken_ && !(isOver() && notes_.empty())) {
    const bool moreAreComing = agenda_.ready() > 0 && !isStopping() && finished_.size() < kLargestGroup &&
                               Agenda::Clock::now() - firstFinishedAt_ < kLongestLinger;
    if ((finished_.empty() || moreAreComing) && notes_.empty()) {
      publisherWakes_.wait_for(guard, kTick);
    } else {
      publishGroup(guard);
      slotsWake_.notify_all();
    }
  }
}

void Build::publishGroup(Guard& guard) {
  const auto notes = std::exchange(notes_, {});
  auto finished = std::exchange(finished_, {});
  auto sets = std::exchange(sets_, {});
  guard.unlock();
  storeNotes(notes);
  if (!sets.empty()) context_.publisher.publish(sets);
  guard.lock();
  for (auto&& [each, set] : std::views::zip(finished, sets)) {
    set.error ? fail(*each.node, Failure::of(*set.error), std::move(each.history)) : accept(*each.node, set);
  }
}

void Build::storeNotes(const std::vector<Note>& notes) {
  if (notes.empty()) return;
  try {
    auto transaction = store_.write();
    for (const auto& [id, history, mark] : notes) {
      store_.addHistory(history, project_.settings.keepLogs);
      if (mark) store_.putMark(id, *mark);
    }
    transaction.commit();
  } catch (const Error& error) {
    const Guard guard(mutex_);
    events_.notice(fmt::format("a failure could not be recorded: {}", error.what()));
  }
}

void Build::accept(GraphNode& node, PublicationSet& set) {
  active_.erase(&node);
  publishedAny_ = true;
  for (Publication& publication : set.publications) {
    const auto isIt = [&](const GraphNode* output) { return output->view->name == publication.history.view; };
    const auto output = std::ranges::find_if(node.outputs, isIt);
    GraphNode& written = output == node.outputs.end() ? node : **output;
    written.takeRecord(std::move(publication.record));
    written.ran = true;
  }
  const bool outdated = node.record->disturbed && !node.view->materializeOnce;
  agenda_.settle(node, outdated ? standing(node, Status::Stale, "an input changed during its run")
                                : standing(node, Status::Materialized, node.verdict.reason));
}

}  // namespace drover
