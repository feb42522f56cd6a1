// The typed plan: a graph of relational steps. Nodes are immutable; a relation with several readers is one node.
// Columns go by position. Names belong to the binder.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/plan/expression.h"
#include "engine/storage/storage.h"

namespace drover {

// An outside program that rows pass through: STREAM.
class RowProgram {
 public:
  virtual ~RowProgram() = default;
  virtual std::string describe() const = 0;
  virtual std::string definition() const = 0;  // enough to make it again in another process

  // Reads all of `input`, and writes the requested columns to `output`, which keeps order, and finishes it.
  virtual void run(Source& input, const std::vector<ScanColumn>& columns, Sink& output, Context& context) const = 0;
};

// One aggregate over the rows of one input of a Group.
struct Measure {
  // All skip nulls. Collect makes a bag of tuples; over no rows it is empty, Count is 0, and the others are null.
  enum class Op { Collect, Count, Sum, Min, Max, First };

  Op op;
  size_t input;
  ExprPtr value;
  bool distinct = false;

  Type type() const;
};

namespace step {

struct Load {
  std::shared_ptr<Loader> loader;
  StorageCall call;
  std::string location;
  ScanRequest request;
};
struct Filter {
  ExprPtr condition;
};
struct Project {
  std::vector<ExprPtr> values;
};

// Repeats each row for each tuple of a bag, which becomes a further, last column. An empty bag drops the row; a null
// bag keeps it, with a null tuple.
struct Flatten {
  ExprPtr bag;
};

// GROUP and COGROUP. The columns are the keys, then the measures. The binder asks for one Collect for each input, and
// the rewrites do without the bags where they can. Keys that hold a null, inside a tuple too, make a group for each
// input. With no keys, all rows make one group, and no rows make none.
struct Group {
  std::vector<std::vector<ExprPtr>> keys;  // for each input, of the same types
  std::vector<Measure> measures;
};

// The left input's columns, then the right's. Keys that hold a null, inside a tuple too, match nothing. With no keys
// it is CROSS.
struct Join {
  std::vector<ExprPtr> leftKeys;
  std::vector<ExprPtr> rightKeys;
  bool keepsLeft = false;  // its unmatched rows
  bool keepsRight = false;
};

struct Union {};  // of inputs with the same types
struct Distinct {};
struct Sort {
  std::vector<SortKey> keys;
};  // a lone chararray key goes by UTF-8 bytes, as in Pig
struct Limit {
  ExprPtr count;
};  // a long that uses no column

// Puts a long before the columns. Neighbouring rows with equal `ties` share a rank; with none, each row has its own.
// RANK BY is a Sort and then this.
struct Rank {
  std::vector<ExprPtr> ties;
  bool dense = false;
};

struct Stream {
  std::shared_ptr<const RowProgram> program;
  std::vector<ScanColumn> columns;
};

}  // namespace step

using Step = std::variant<step::Load, step::Filter, step::Project, step::Flatten, step::Group, step::Join, step::Union,
                          step::Distinct, step::Sort, step::Limit, step::Rank, step::Stream>;

struct Node {
  Step step;
  std::vector<NodePtr> inputs;
  std::vector<Type> columns;
  bool ordered = false;   // its rows have an order that Pig keeps
  bool isGroups = false;  // each row is one group of a Group, whose flattened tuples Pig keeps together
  std::string alias;      // of the statement that it came from
  Span span;

  template <class S>
  const S* as() const {
    return std::get_if<S>(&step);
  }
};

// Works out `columns` and `ordered`.
NodePtr makeNode(Step step, std::vector<NodePtr> inputs, std::string alias = {}, Span span = {});

// Every column of a node, as expressions.
std::vector<ExprPtr> columnsOf(const Node& node);

}  // namespace drover
