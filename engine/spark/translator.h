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

enum class Sharing : uint8_t {
  None,
  Cached,  // computed once, and again if an executor is lost
  Fixed,   // never computed again, because that could give other rows
};

struct View {
  std::string name;
  Sharing sharing = Sharing::None;
  std::string query;  // its rows, or those that its task is fed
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
  // Rows, and steps that have yet to be applied to each partition of them. The rows are the `base`, or the union of the
  // `branches`, or else the first step is a Load.
  struct Pending {
    std::optional<Select> base;
    std::vector<Pending> branches;
    std::vector<NodePtr> steps;
    std::string alias;
    std::optional<uint64_t> mostRows;  // roughly
    bool repeatable = true;
    size_t shuffles = 0;  // in the plan that Spark has for these rows

    bool hasTask() const;
    std::vector<std::string> names() const;
  };

  Pending translate(const NodePtr& root);
  Pending translateNode(const NodePtr& node, bool repeatable);
  NodePtr withoutScalars(const NodePtr& node);
  Pending group(const NodePtr& node);
  Pending join(const Node& node, const step::Join& join);
  Pending rank(const NodePtr& node, Pending input);
  Pending limit(const Node& node, const step::Limit& limit, Pending input);

  Select share(Pending& pending);
  void settleBranches(Pending& pending, std::optional<Ending>& ending);
  Select settle(Pending& pending, std::optional<Ending> ending = {}, Sharing sharing = Sharing::None);
  Select settlePlain(Pending pending);
  Select applyInSql(Select select, const Node& node, const std::string& alias);
  Select applyAsTask(Pending& pending, std::span<const NodePtr> steps, const Ending& ending, Sharing sharing);
  Select define(const std::string& alias, const Query& query, Sharing sharing = Sharing::None);

  Audience& audience_;
  Context& context_;
  Names views_;
  std::unordered_map<const Node*, size_t> readers_;
  std::unordered_map<const Node*, std::string> aliases_;
  std::unordered_map<const Node*, Pending> done_;
  ScalarRows scalars_;
};

}  // namespace drover::spark
