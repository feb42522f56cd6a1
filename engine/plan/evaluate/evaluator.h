// Computes expressions over batches.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/plan/node.h"

namespace drover {

// Bytes. A length in a tagged value has 32 bits, and a tuple may hold more than one bag.
constexpr size_t kLargestBag = size_t{2} << 30;

// The first two rows, at most, of each relation that is used as a scalar.
using ScalarRows = std::unordered_map<const Node*, std::vector<std::vector<Constant>>>;

struct Surroundings {
  Context& context;
  const ScalarRows* scalars = nullptr;
};

// For one thread. What several of the expressions share is computed once, and what uses no column once for all.
class Evaluator {
 public:
  Evaluator(const std::vector<ExprPtr>& expressions, const Surroundings& surroundings);
  Evaluator(Evaluator&&) noexcept;
  ~Evaluator();

  // A column for each expression. It may point into `input`, and is valid until the next call.
  const Batch& evaluate(const Batch& input, Arena& arena);

  // The same for some of the rows, which ascend; the result has just those.
  const Batch& evaluate(const Batch& input, std::span<const uint32_t> rows, Arena& arena);

 private:
  class Program;
  std::unique_ptr<Program> program_;
};

// The value of an expression that uses no column.
Constant evaluateConstant(const ExprPtr& expr, const Surroundings& surroundings);

// The rows for which a boolean column is true.
std::span<uint32_t> rowsWhere(const Column& condition, size_t rows, Arena& arena);

}  // namespace drover
