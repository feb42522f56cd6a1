#include "engine/embedded/flow.h"

#include <algorithm>

#include "diagnostics/error.h"
#include "engine/plan/walk.h"

namespace drover {
namespace {

size_t indexOf(const ExprPtr& column) { return column->as<op::ColumnAt>()->index; }

void gather(const Batch& batch, std::span<const uint32_t> rows, const std::vector<bool>& read, Batch& into,
            Arena& arena) {
  into.rows = rows.size();
  into.columns.resize(batch.columns.size());
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (read[i]) into.columns[i] = batch.columns[i].gather(rows, arena);
  }
}

// Which of a node's columns its readers look at.
std::vector<bool> columnsRead(const Stages& stages, const Node& node) {
  std::vector<bool> read(node.columns.size());
  for (const auto& route : stages.routes(node)) {
    const auto* project = route.kind == Route::Through ? route.node->as<step::Project>() : nullptr;
    if (!project) return std::vector<bool>(read.size(), true);
    for (const auto& value : project->values) {
      for (const size_t column : columnsUsed(value)) read[column] = true;
    }
  }
  return read;
}

// Walks the tuples of a column of bags, a batch at a time.
class BagCursor {
 public:
  BagCursor(const Column& bags, size_t rows) : bags_(bags), rows_(rows) {}

  // Fills in each tuple and the row that it came from, and says how many there are.
  size_t next(const Column& tuples, uint32_t* origins) {
    size_t count = 0;
    while (count < kBatchRows && (!members_.empty() || row_ < rows_)) {
      if (!members_.empty()) {
        tuples.set(count, members_.next().bytes());
        origins[count++] = row_ - 1;
      } else if (bags_.nulls[row_]) {
        tuples.texts()[count] = {};
        tuples.nulls[count] = true;
        origins[count++] = row_++;
      } else {
        members_ = Members(bags_.texts()[row_++]);
      }
    }
    return count;
  }

 private:
  Column bags_;
  size_t rows_;
  uint32_t row_ = 0;
  Members members_{{}};
};

}  // namespace

Flow::Flow(const Stages& stages, const Node& head, const Surroundings& surroundings, Profile& profile,
           const std::function<Receiver(const Route&)>& receiverFor)
    : context_(surroundings.context) {
  std::unordered_map<const Node*, Step*> stepOf;
  for (const Node* node : stages.nodesOf(head)) {
    Step& step = steps_.emplace_back(node, profile.of(node), columnsRead(stages, *node));
    if (const auto* project = node->as<step::Project>()) step.evaluator.emplace(project->values, surroundings);
    stepOf[node] = &step;
  }
  for (Step& step : steps_) {
    for (const auto& route : stages.routes(*step.node)) {
      if (route.kind == Route::Through) {
        step.next.push_back(stepOf.at(route.node));
      } else {
        step.receivers.push_back(receiverFor(route));
      }
    }
  }
}

void Flow::push(Step& step, const Batch& batch, Arena& arena) {
  if (step.node->as<step::Flatten>()) return flatten(step, batch, arena);
  const Batch* output = &batch;
  try {
    const Profile::Timer timer(step.tally);
    if (step.evaluator) {
      output = &step.evaluator->evaluate(batch, arena);
    } else if (const auto* filter = step.node->as<step::Filter>()) {
      const auto rows = rowsWhere(batch.columns[indexOf(filter->condition)], batch.rows, arena);
      if (rows.empty()) return;
      if (rows.size() < batch.rows) {
        gather(batch, rows, step.read, step.output, arena);
        output = &step.output;
      }
    }
  } catch (Error& error) {
    error.locate(step.node->span);
    throw;
  }
  passOn(step, *output, arena);
}

void Flow::flatten(Step& step, const Batch& batch, Arena& arena) {
  BagCursor cursor(batch.columns[indexOf(step.node->as<step::Flatten>()->bag)], batch.rows);
  const Column tuples = Column::uninitialised(Kind::Tuple, kBatchRows, arena);
  auto* origins = arena.allocate<uint32_t>(kBatchRows);
  for (const auto mark = arena.mark();; arena.rewind(mark)) {
    {
      const Profile::Timer timer(step.tally);
      const size_t count = cursor.next(tuples, origins);
      if (count == 0) return;
      gather(batch, {origins, count}, step.read, step.output, arena);
      step.output.columns.push_back(tuples);
    }
    context_.checkCancelled();
    passOn(step, step.output, arena);
  }
}

void Flow::passOn(Step& step, const Batch& batch, Arena& arena) {
  if (step.tally) step.tally->rows += batch.rows;
  for (const auto& receiver : step.receivers) receiver(batch);
  for (Step* next : step.next) push(*next, batch, arena);
}

}  // namespace drover
