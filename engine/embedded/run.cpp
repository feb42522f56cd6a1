#include "engine/embedded/run.h"

#include <algorithm>
#include <map>

#include "diagnostics/located.h"
#include "engine/embedded/grouping.h"
#include "engine/embedded/hash_join.h"
#include "engine/embedded/numbering.h"
#include "engine/embedded/sort_input.h"
#include "engine/embedded/sorting.h"
#include "engine/embedded/stage.h"
#include "engine/plan/walk.h"

namespace drover {
namespace {

// Reading files is most of most jobs.
double weightOf(const Node& head) { return head.as<step::Load>() || head.as<step::Sort>() ? 4 : 1; }

class Run {
 public:
  Run(const std::vector<NodePtr>& roots, const std::vector<Output>& outputs, Context& context,
      const std::function<QueryEngine&()>& queries)
      : outputs_(outputs),
        context_(context),
        queries_(queries),
        stages_(roots),
        profile_(roots, context.settings),
        budget_{static_cast<int64_t>(context.settings.memory / 2), context.settings.temporary} {}

  void all() {
    for (const Node* head : stages_.heads()) totalWeight_ += weightOf(*head);
    for (const Node* head : stages_.heads()) {
      for (const auto& scalar : scalarsReadIn(*head)) readScalar(*scalar);
      if (const auto route = stages_.pulledBy(*head)) {
        pulled_[{route->node, route->index}] = head;
        continue;
      }
      push(*head);
    }
    for (const auto& output : outputs_) {
      const Profile::Timer timer(profile_.of(nullptr));
      if (output.sink) locatedAt(output.span, [&] { output.sink->finish(); });
    }
    context_.progress(1);
    profile_.report(context_);
  }

 private:
  using Input = std::pair<const Node*, size_t>;

  std::vector<NodePtr> scalarsReadIn(const Node& head) const {
    std::vector<NodePtr> scalars;
    for (const Node* node : stages_.nodesOf(head)) scalars.append_range(scalarsOf(*node));
    return scalars;
  }

  void readScalar(const Node& relation) {
    if (scalars_.contains(&relation)) return;
    auto& rows = scalars_[&relation];
    const auto source = limitRows(scalarSpool(relation).source(), 2);
    const auto reader = source->reader();
    Arena arena;
    for (Batch batch; reader->nextSplit();) {
      while (reader->read(batch, arena)) {
        for (size_t row = 0; row < batch.rows; ++row) {
          rows.emplace_back();
          for (const auto& column : batch.columns) rows.back().emplace_back(column.value(row));
        }
      }
    }
  }

  Spool& scalarSpool(const Node& relation) {
    return scalarSpools_.try_emplace(&relation, relation.columns, budget_, 2).first->second;
  }

  uint64_t countOf(const Node& limit) {
    const Constant count =
        locatedAt(limit.span, [&] { return evaluateConstant(limit.as<step::Limit>()->count, surroundings()); });
    if (count.value().isNull()) throw Error(Fault::Data, "the count of this LIMIT is null", limit.span);
    return std::max<int64_t>(count.value().asLong(), 0);
  }

  Spool& spool(const Node& node, size_t input = 0) {
    if (const auto known = spools_.find({&node, input}); known != spools_.end()) return known->second;
    const auto* limit = node.as<step::Limit>();
    const uint64_t wanted = limit && !limit->count->usesScalars ? countOf(node) : Spool::kAllRows;
    return spools_.try_emplace({&node, input}, node.inputs[input]->columns, budget_, wanted).first->second;
  }

  Grouping& grouping(const Node& node) {
    return groupings_.try_emplace(&node, node, budget_, context_.settings).first->second;
  }

  SortInput& sortInput(const Node& node) {
    const Node* limit = stages_.limitAfter(node);
    return sortInputs_.try_emplace(&node, node, budget_, limit ? countOf(*limit) : Spool::kAllRows).first->second;
  }

  Exit exitOf(const Route& route) {
    const Node& node = *route.node;
    if (route.kind == Route::Output) {
      const Output& output = outputs_[route.index];
      return {output.sink.get(), output.rows->ordered, profile_.of(nullptr), output.span};
    }
    if (route.kind == Route::Scalar) return {&scalarSpool(node), false, nullptr, node.span};
    if (node.as<step::Group>()) return {&grouping(node), true, profile_.of(&node), node.span};
    if (node.as<step::Sort>()) return {&sortInput(node), true, profile_.of(&node), node.span};
    const bool keepsOrder = node.inputs[route.index]->ordered && !node.as<step::Union>();
    return {&spool(node, route.index), keepsOrder, profile_.of(&node), node.span};
  }

  Surroundings surroundings() { return {context_, &scalars_}; }

  Stage stage(const Node& head) {
    return {stages_, head, surroundings(), profile_, [this, &head](double fraction) { report(head, fraction); }};
  }

  void report(const Node& head, double fraction) {
    context_.checkCancelled();
    const std::scoped_lock lock(progressMutex_);
    double& done = fractions_[&head];
    if (fraction <= done) return;
    doneWeight_ += weightOf(head) * (fraction - std::exchange(done, fraction));
    context_.progress(std::min(1.0, doneWeight_ / totalWeight_));
  }

  void push(const Node& head) {
    std::map<const Route*, Exit> exits;
    for (const Node* node : stages_.nodesOf(head)) {
      for (const auto& route : stages_.routes(*node)) {
        if (route.kind != Route::Through) exits.emplace(&route, exitOf(route));
      }
    }
    pushStage(stage(head), open(head), exits);
    release(head);
  }

  std::unique_ptr<Source> open(const Node& head) {
    const Profile::Timer timer(profile_.of(&head));
    if (const auto* load = head.as<step::Load>()) {
      return locatedAt(head.span, [&] { return load->loader->open(load->request); });
    }
    if (head.as<step::Group>()) return grouping(head).source();
    if (head.as<step::Join>()) return join(head);
    if (head.as<step::Sort>()) return sort(head);
    auto rows = spool(head).source();
    if (head.as<step::Limit>()) return limitRows(std::move(rows), countOf(head));
    if (const auto* rank = head.as<step::Rank>()) return rankRows(std::move(rows), *rank);
    if (const auto* stream = head.as<step::Stream>()) {
      Spool& output = results(head);
      locatedAt(head.span, [&] { stream->program->run(*rows, stream->columns, output, context_); });
      return output.source();
    }
    return rows;
  }

  std::unique_ptr<Source> sort(const Node& node) {
    Spool& rows = sortInput(node).keyedRows();
    auto sorted = sortInMemory(rows, budget_, context_);
    return sorted ? std::move(sorted) : query(node, {rows.source()});
  }

  // The input that seems smaller is held.
  std::unique_ptr<Source> join(const Node& node) {
    std::array<std::unique_ptr<Source>, 2> inputs;
    for (const size_t i : {0, 1}) {
      const auto pulled = pulled_.find({&node, i});
      inputs[i] =
          pulled == pulled_.end() ? spool(node, i).source() : pullStage(stage(*pulled->second), open(*pulled->second));
    }
    const size_t side = inputs[0]->expectedRows() < inputs[1]->expectedRows() ? 0 : 1;
    Spool& held = spool(node, side);
    if (const auto pulled = pulled_.find({&node, side}); pulled != pulled_.end()) {
      pump(*inputs[side], held, context_);
      inputs[side] = held.source();
      release(*pulled->second);
    }
    auto joined = joinInMemory(node, side, held, inputs[1 - side], budget_, context_);
    return joined ? std::move(joined) : query(node, {std::move(inputs[0]), std::move(inputs[1])});
  }

  // DuckDB runs one query at a time, so one whose rows another Join pulls is first run to its end.
  std::unique_ptr<Source> query(const Node& node, std::vector<std::shared_ptr<Source>> inputs) {
    auto rows = queries_().run(node, std::move(inputs));
    if (!stages_.pulledBy(node)) return rows;
    pump(*rows, results(node), context_);
    return results(node).source();
  }

  Spool& results(const Node& node) { return results_.try_emplace(&node, node.columns, budget_).first->second; }

  // Frees the rows that were kept for a stage that has run.
  void release(const Node& head) {
    report(head, 1);
    groupings_.erase(&head);
    sortInputs_.erase(&head);
    results_.erase(&head);
    for (const size_t input : {0, 1}) {
      spools_.erase({&head, input});
      if (const auto pulled = pulled_.find({&head, input}); pulled != pulled_.end()) release(*pulled->second);
    }
  }

  const std::vector<Output>& outputs_;
  Context& context_;
  const std::function<QueryEngine&()>& queries_;
  Stages stages_;
  Profile profile_;
  MemoryBudget budget_;
  std::map<Input, Spool> spools_;
  std::map<const Node*, Spool> scalarSpools_;
  std::map<const Node*, Spool> results_;
  std::map<const Node*, Grouping> groupings_;
  std::map<const Node*, SortInput> sortInputs_;
  std::map<Input, const Node*> pulled_;  // the heads of stages that wait for a Join to pull them
  ScalarRows scalars_;
  std::mutex progressMutex_;
  std::map<const Node*, double> fractions_;  // that are done, of each stage
  double totalWeight_ = 0;
  double doneWeight_ = 0;
};

}  // namespace

void runStages(const std::vector<NodePtr>& roots, const std::vector<Output>& outputs, Context& context,
               const std::function<QueryEngine&()>& queries) {
  Run(roots, outputs, context, queries).all();
}

}  // namespace drover
