#include "engine/embedded/run.h"

#include <algorithm>
#include <map>

#include "diagnostics/located.h"
#include "engine/embedded/grouping.h"
#include "engine/embedded/numbering.h"
#include "engine/embedded/stage.h"
#include "engine/plan/walk.h"

namespace drover {
namespace {

// Reading files is most of most jobs.
double weightOf(const Node& head) { return head.as<step::Load>() || isQuery(head) ? 4 : 1; }

class Run {
 public:
  Run(const std::vector<NodePtr>& roots, const std::vector<Output>& outputs, Context& context,
      const std::function<QueryEngine&()>& queries)
      : outputs_(outputs),
        context_(context),
        queries_(queries),
        stages_(roots),
        profile_(roots, context.settings),
        budget_{static_cast<int64_t>(context.settings.memory / 3), context.settings.temporary} {}

  void all() {
    for (const Node* head : stages_.heads()) {
      if (!stages_.pulledBy(*head)) totalWeight_ += weightOf(*head);
    }
    for (const Node* head : stages_.heads()) {
      for (const auto& scalar : scalarsReadIn(*head)) readScalar(*scalar);
      if (const auto route = stages_.pulledBy(*head)) {
        pulled_[{route->node, route->index}] = head;
        continue;
      }
      push(*head);
      doneWeight_ += weightOf(*head);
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

  Exit exitOf(const Route& route) {
    const Node& node = *route.node;
    if (route.kind == Route::Output) {
      const Output& output = outputs_[route.index];
      return {output.sink.get(), output.rows->ordered, profile_.of(nullptr), output.span};
    }
    if (route.kind == Route::Scalar) return {&scalarSpool(node), false, nullptr, node.span};
    if (node.as<step::Group>()) return {&grouping(node), false, profile_.of(&node), node.span};
    const bool keepsOrder = node.inputs[route.index]->ordered && !node.as<step::Union>();
    return {&spool(node, route.index), keepsOrder, profile_.of(&node), node.span};
  }

  Surroundings surroundings() { return {context_, &scalars_}; }

  Stage stage(const Node& head, double weight) {
    return {stages_, head, surroundings(), profile_, [this, weight](double fraction) {
              context_.checkCancelled();
              if (weight > 0) context_.progress((doneWeight_ + weight * fraction) / totalWeight_);
            }};
  }

  void push(const Node& head) {
    std::map<const Route*, Exit> exits;
    for (const Node* node : stages_.nodesOf(head)) {
      for (const auto& route : stages_.routes(*node)) {
        if (route.kind != Route::Through) exits.emplace(&route, exitOf(route));
      }
    }
    pushStage(stage(head, weightOf(head)), open(head), exits);
    release(head);
  }

  std::unique_ptr<Source> open(const Node& head) {
    const Profile::Timer timer(profile_.of(&head));
    if (const auto* load = head.as<step::Load>()) {
      return locatedAt(head.span, [&] { return load->loader->open(load->request); });
    }
    if (head.as<step::Group>()) return grouping(head).source();
    if (isQuery(head)) return query(head);
    auto rows = spool(head).source();
    if (head.as<step::Limit>()) return limitRows(std::move(rows), countOf(head));
    if (const auto* rank = head.as<step::Rank>()) return rankRows(std::move(rows), *rank);
    if (const auto* stream = head.as<step::Stream>()) {
      Spool& output = spools_.try_emplace({&head, 1}, head.columns, budget_).first->second;
      locatedAt(head.span, [&] { stream->program->run(*rows, stream->columns, output, context_); });
      return output.source();
    }
    return rows;
  }

  std::unique_ptr<Source> query(const Node& node) {
    std::vector<std::shared_ptr<Source>> inputs;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const auto pulled = pulled_.find({&node, i});
      if (pulled == pulled_.end()) {
        inputs.push_back(spool(node, i).source());
      } else {
        inputs.push_back(pullStage(stage(*pulled->second, weightOf(node) / 2), open(*pulled->second)));
      }
    }
    const Node* limit = node.as<step::Sort>() ? stages_.limitAfter(node) : nullptr;
    return queries_().run(node, std::move(inputs), limit ? std::optional(countOf(*limit)) : std::nullopt);
  }

  // Frees the rows that were kept for a stage that has run.
  void release(const Node& head) {
    groupings_.erase(&head);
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
  std::map<const Node*, Grouping> groupings_;
  std::map<Input, const Node*> pulled_;  // the heads of stages that wait for DuckDB to pull them
  ScalarRows scalars_;
  double totalWeight_ = 0;
  double doneWeight_ = 0;
};

}  // namespace

void runStages(const std::vector<NodePtr>& roots, const std::vector<Output>& outputs, Context& context,
               const std::function<QueryEngine&()>& queries) {
  Run(roots, outputs, context, queries).all();
}

}  // namespace drover
