// Turns a rewritten plan into temporary views. A view is a query where Spark's SQL is exact, and otherwise a task.
//
// The rows of a relation that has an order are in that order from partition to partition.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/plan/evaluate/evaluator.h"
#include "engine/spark/queries.h"
#include "engine/spark/spelling.h"
#include "engine/spark/task.h"

namespace drover::spark {

struct View {
  std::string name;
  bool isShared = false;  // to be computed once
  std::string query;      // its rows, or those that its task is fed
  std::optional<Task> task;
  std::vector<Field> columns;  // of the task's result
};

// What becomes of the views: they are made in Spark, or shown.
class Audience {
 public:
  virtual ~Audience() = default;

  // For a view that loads, it may tell about how many rows that is.
  virtual std::optional<uint64_t> define(const View& view) = 0;

  // A query's rows, if queries are run.
  virtual std::optional<std::vector<std::vector<Constant>>> fetch(const std::string& query,
                                                                  const std::vector<Type>& types) = 0;
};

class Translator {
 public:
  Translator(const std::vector<NodePtr>& roots, Audience& audience, Context& context);

  // Each defines the views that a root still needs, and gives a query: of its rows, or of what that ending makes of
  // them.
  std::string rowsOf(const NodePtr& root);
  std::string endingOf(const NodePtr& root, const Ending& ending);

 private:
  // Rows, and steps that have yet to be applied to each partition of them. Without a `base`, the first step is a Load.
  struct Pending {
    std::optional<Select> base;
    std::vector<NodePtr> steps;
    std::string alias;
    std::optional<uint64_t> mostRows;  // roughly

    bool hasTask() const;
    std::vector<std::string> names() const;
  };

  Pending translate(const NodePtr& root);
  Pending translateNode(const NodePtr& node);
  NodePtr withoutScalars(const NodePtr& node);
  Pending group(const NodePtr& node);
  Pending join(const Node& node, const step::Join& join);
  Pending limit(const Node& node, const step::Limit& limit);

  Select settle(Pending& pending, std::optional<Ending> ending = {}, bool isShared = false);
  Select settlePlain(Pending pending);
  Select applyInSql(Select select, const Node& node, const std::string& alias);
  Select applyAsTask(Pending& pending, std::span<const NodePtr> steps, const Ending& ending, bool isShared);
  Select define(const std::string& alias, const Query& query, bool isShared = false);

  Audience& audience_;
  Context& context_;
  Names views_;
  std::unordered_map<const Node*, size_t> readers_;
  std::unordered_map<const Node*, Pending> done_;
  ScalarRows scalars_;
};

}  // namespace drover::spark
