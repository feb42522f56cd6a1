// One thread's way through a stage.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "engine/embedded/profile.h"
#include "engine/embedded/stages.h"
#include "engine/plan/evaluate/evaluator.h"

namespace drover {

class Flow {
 public:
  using Receiver = std::function<void(const Batch&)>;

  // `receiverFor` is asked once for each route that leaves the stage. The batches that it gets are never empty.
  Flow(const Stages& stages, const Node& head, const Surroundings& surroundings, Profile& profile,
       const std::function<Receiver(const Route&)>& receiverFor);

  // Takes a batch of the stage's source. Without a Flatten on the way, what receivers get stays valid until `arena`
  // is reset.
  void push(const Batch& batch, Arena& arena) { push(steps_.front(), batch, arena); }

 private:
  struct Step {
    const Node* node;
    Profile::Tally* tally;
    std::vector<bool> read;  // of its columns; the others are not filled in
    std::optional<Evaluator> evaluator;
    Batch output;
    std::vector<Step*> next;
    std::vector<Receiver> receivers;
  };

  void push(Step& step, const Batch& batch, Arena& arena);
  void flatten(Step& step, const Batch& batch, Arena& arena);
  void passOn(Step& step, const Batch& batch, Arena& arena);

  Context& context_;
  std::deque<Step> steps_;
};

}  // namespace drover
