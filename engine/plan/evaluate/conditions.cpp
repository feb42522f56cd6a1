// And, Or and Choose.
#include <numeric>

#include "engine/plan/evaluate/operations.h"

namespace drover {
namespace {

std::span<uint32_t> allRows(size_t rows, Arena& arena) {
  const std::span all(arena.allocate<uint32_t>(rows), rows);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// `decisive` ends the evaluation of a row: false for And, true for Or.
Column connect(std::vector<Evaluator>& operands, bool decisive, const Batch& input, Arena& arena) {
  const Column result = Column::repeat(Kind::Boolean, Value(!decisive), input.rows, arena);
  auto open = allRows(input.rows, arena);
  for (auto& operand : operands) {
    const Column values = operand.evaluate(input, open, arena).columns[0];
    size_t stillOpen = 0;
    for (size_t i = 0; i < open.size(); ++i) {
      const uint32_t row = open[i];
      const bool isNull = values.nulls[i];
      const bool decides = static_cast<int>(!isNull) & static_cast<int>((values.as<uint8_t>()[i] != 0) == decisive);
      result.as<bool>()[row] = decides == decisive;
      result.nulls[row] = (static_cast<int>(result.nulls[row]) | static_cast<int>(isNull)) & static_cast<int>(!decides);
      open[stillOpen] = row;
      stillOpen += !decides;
    }
    open = open.first(stillOpen);
    if (open.empty()) break;
  }
  return result;
}

Column choose(std::vector<Evaluator>& arguments, Kind kind, const Batch& input, Arena& arena) {
  const Column result = Column::make(kind, input.rows, arena);
  auto open = allRows(input.rows, arena);
  auto* chosen = arena.allocate<uint32_t>(input.rows);
  for (size_t at = 0; at + 1 < arguments.size() && !open.empty(); at += 2) {
    const Column condition = arguments[at].evaluate(input, open, arena).columns[0];
    size_t count = 0, stillOpen = 0;
    for (size_t i = 0; i < open.size(); ++i) {
      const size_t isKnown = !condition.nulls[i], holds = condition.as<uint8_t>()[i] != 0;
      chosen[count] = open[stillOpen] = open[i];
      count += isKnown & holds;
      stillOpen += isKnown & ~holds;
    }
    open = open.first(stillOpen);
    result.scatter({chosen, count}, arguments[at + 1].evaluate(input, {chosen, count}, arena).columns[0]);
  }
  result.scatter(open, arguments.back().evaluate(input, open, arena).columns[0]);
  return result;
}

}  // namespace

Kernel lazyKernel(const Expr& expr, const std::vector<ExprPtr>& arguments, const Surroundings& surroundings) {
  const auto evaluators = std::make_shared<std::vector<Evaluator>>();
  for (const auto& argument : arguments) evaluators->emplace_back(std::vector{argument}, surroundings);
  return [evaluators, &expr](std::span<const Column> columns, size_t rows, Arena& arena) {
    const Batch input{{columns.begin(), columns.end()}, rows};
    if (expr.as<op::Choose>()) return choose(*evaluators, expr.type.kind(), input, arena);
    return connect(*evaluators, expr.as<op::Or>() != nullptr, input, arena);
  };
}

}  // namespace drover
