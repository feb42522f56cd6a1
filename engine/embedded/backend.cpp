#include "engine/embedded/backend.h"

#include <fmt/format.h>

#include "engine/embedded/run.h"
#include "engine/embedded/stages.h"
#include "engine/plan/describe.h"
#include "engine/plan/rewrite.h"
#include "engine/plan/walk.h"

namespace drover {
namespace {

class EmbeddedBackend : public Backend {
 public:
  void run(const std::vector<Output>& outputs, Context& context) override {
    std::vector<NodePtr> roots;
    for (const auto& output : outputs) roots.push_back(output.rows);
    runStages(rewrite(roots, context), outputs, context, [&]() -> QueryEngine& {
      if (!queries_ || !queries_->suits(context.settings)) queries_ = std::make_unique<QueryEngine>(context.settings);
      return *queries_;
    });
  }

  std::string explain(const NodePtr& rows, Context& context) override {
    const auto roots = rewrite({rows}, context);
    std::string text = "Rewritten plan:\n" + describePlan(roots[0]) + "\nStages:\n";
    std::unordered_map<const Node*, size_t> numbers;
    for (const auto& node : inputsFirst(roots)) numbers.emplace(node.get(), numbers.size() + 1);
    const Stages stages(roots);
    for (const Node* head : stages.heads()) {
      text += "  steps";
      for (const Node* node : stages.nodesOf(*head)) text += fmt::format(" {}", numbers.at(node));
      if (const auto route = stages.pulledBy(*head))
        text += fmt::format(", as step {} reads them", numbers.at(route->node));
      text += '\n';
    }
    return text;
  }

 private:
  std::unique_ptr<QueryEngine> queries_;
};

}  // namespace

std::unique_ptr<Backend> makeEmbeddedBackend() { return std::make_unique<EmbeddedBackend>(); }

}  // namespace drover
