// Visiting and rebuilding expressions and plans. Shared parts are visited once, and stay shared.
#pragma once

#include <functional>
#include <set>
#include <unordered_map>
#include <vector>

#include "engine/plan/node.h"

namespace drover {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

// The expressions of a nested operator that see the member tuple.
std::vector<ExprPtr> nestedExpressions(const Expr& expr);

// The same operation on other arguments. A field of a tuple that is made on the spot is that field.
ExprPtr withArguments(const ExprPtr& expr, std::vector<ExprPtr> arguments);

// Replaces parts of expressions, outermost first: `replace` gives null to look further in. It is not shown the parts
// of nested expressions unless `nestedToo`.
class Replacer {
 public:
  explicit Replacer(std::function<ExprPtr(const ExprPtr&)> replace, bool nestedToo = false)
      : replace_(std::move(replace)), nestedToo_(nestedToo) {}

  ExprPtr operator()(const ExprPtr& expr);

 private:
  std::function<ExprPtr(const ExprPtr&)> replace_;
  bool nestedToo_;
  std::unordered_map<ExprPtr, ExprPtr> done_;
};

// These put `columns[i]` in the place of column i.
Replacer substituting(std::vector<ExprPtr> columns);
ExprPtr substitute(const ExprPtr& expr, const std::vector<ExprPtr>& columns);

// Expressions, each listed once.
class ExprList {
 public:
  size_t add(const ExprPtr& expr);  // gives its place
  std::optional<size_t> find(const ExprPtr& expr) const;
  ExprPtr column(const ExprPtr& expr) { return columnAt(add(expr), expr->type); }  // of a Project of this list
  const std::vector<ExprPtr>& items() const { return items_; }

 private:
  std::vector<ExprPtr> items_;
  std::unordered_multimap<size_t, size_t> byHash_;
};

std::set<size_t> columnsUsed(const ExprPtr& expr);

// Calls `visit` for each of a step's expressions, which it may replace.
void forEachExpression(Step& step, const std::function<void(ExprPtr&)>& visit);

// The relations that a node's expressions use as scalars.
std::vector<NodePtr> scalarsOf(const Node& node);

// Every node that the roots need, each after its scalars and inputs.
std::vector<NodePtr> inputsFirst(const std::vector<NodePtr>& roots);

// How many times each node is read: as an input, as a scalar or as a root.
std::unordered_map<const Node*, size_t> countReaders(const std::vector<NodePtr>& roots);

// Rebuilds a plan from its inputs up. `change` gets each node with its inputs and scalars already rebuilt.
// `shared` tells which of the rebuilt nodes have several readers.
using IsShared = std::function<bool(const NodePtr&)>;
std::vector<NodePtr> rebuild(const std::vector<NodePtr>& roots,
                             const std::function<NodePtr(const NodePtr&, const IsShared& shared)>& change);

// The same statement's step on other inputs.
NodePtr withInputs(const Node& node, std::vector<NodePtr> inputs);

}  // namespace drover
