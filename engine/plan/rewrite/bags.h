// Computes what a script does with a group's bags while it groups, so that the bags are small or never built.
#pragma once

#include <optional>
#include <vector>

#include "engine/plan/walk.h"

namespace drover {

// Whether the expression is a nested operator, or an aggregate function, applied to its first argument alone.
bool isBagOperation(const Expr& expr);

// Rebuilds a Group with the measures that its readers' expressions need.
class MeasurePlanner {
 public:
  MeasurePlanner(const step::Group& group, const Settings& settings) : group_(group), settings_(settings) {}

  // From expressions over the given Group's columns to ones over its keys and `measures()`.
  std::vector<ExprPtr> planAll(const std::vector<ExprPtr>& needs);
  const std::vector<Measure>& measures() const { return measures_; }

 private:
  // A bag, described by expressions over the rows of one of the Group's inputs.
  struct Bag {
    size_t input;
    ExprPtr member;
    ExprPtr condition;  // null: all rows
    bool distinct = false;
    std::vector<SortKey> order;
    ExprPtr limit;  // uses no column
  };

  ExprPtr plan(const ExprPtr& expr);
  std::optional<Bag> describe(const ExprPtr& expr) const;
  ExprPtr collect(const Bag& bag);
  ExprPtr aggregate(const Expr& call, const Bag& bag);
  ExprPtr measure(Measure::Op op, const Bag& bag, ExprPtr value, bool distinct);
  ExprPtr add(Measure measure);

  const step::Group& group_;
  const Settings& settings_;
  std::vector<Measure> measures_;
  bool allowsDistinct_ = true;
};

}  // namespace drover
