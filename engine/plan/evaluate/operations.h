// The kernels of the plan's own operations, as the evaluator uses them.
#pragma once

#include "engine/plan/evaluate/evaluator.h"

namespace drover {

// And, Or and Choose evaluate their `arguments` themselves, over the kernel's, each for the rows that need it.
Kernel lazyKernel(const Expr& expr, const std::vector<ExprPtr>& arguments, const Surroundings& surroundings);

// Each, Where, Order, Unique, Take and Product.
Kernel nestedKernel(const Expr& expr, const Surroundings& surroundings);

// An Order that keeps only the head of each bag; its second argument is the count.
Kernel topKernel(const op::Order& order, const Surroundings& surroundings);

// MakeTuple, FieldsFrom, LookUp, Entries and HoldsNull; empty for any other.
Kernel containerKernel(const Expr& expr, const Zone& zone);

Kernel keyKernel(Kind kind);

// Takes several fields from each tuple in one walk.
struct FieldRequest {
  size_t index;
  Type type;
  Column* into;
};
void readFields(const Column& tuples, size_t rows, std::span<const FieldRequest> ascending, const Zone& zone,
                Arena& arena);

}  // namespace drover
