// Typed expressions over the columns of a node's input. They are immutable and may be shared.
//
// Every implicit cast is explicit here, so an operation's arguments have exactly the types it asks for. Unless it says
// otherwise, an operation gives null for a null argument.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "diagnostics/source.h"
#include "engine/functions/function.h"
#include "engine/functions/operators.h"
#include "engine/values/value.h"

namespace drover {

struct Expr;
struct Node;
using ExprPtr = std::shared_ptr<const Expr>;
using NodePtr = std::shared_ptr<const Node>;

struct SortKey {
  ExprPtr value;
  bool descending = false;
};

namespace op {

struct ColumnAt {
  size_t index;
};
struct Literal {
  Constant value;
};
// A column of a relation's only row: null if it has none, and a failure, where evaluated, if it has several.
struct Scalar {
  NodePtr relation;
  size_t column;
};

struct Cast {};  // to the expression's type; between equal types it only renames
struct Compute {
  Arithmetic operation;
};
struct Compare {
  Comparison comparison;
};
struct Call {
  std::shared_ptr<const Binding> binding;
};  // sees nulls

struct Not {};
struct IsNull {};
struct And {};  // two or more arguments; three-valued; evaluates no further than it must
struct Or {};   // likewise
// condition, value, condition, value.., otherwise. Null at the first null condition. Evaluates only what it needs.
struct Choose {};
struct Fail {
  std::string message;
};  // fails the job where evaluated

// Never null. An argument marked in `spread` (which may be short) is a tuple whose fields are spliced in.
struct MakeTuple {
  std::vector<bool> spread;
};
struct FieldAt {
  size_t index;
};  // null past the end; a field of another kind than the expression's is cast to it
struct FieldsFrom {
  size_t index;
};  // a tuple of the rest
struct LookUp {
  std::string key;
};  // casts as FieldAt does
struct Entries {};  // a map as a bag of (key, value)

// The nested operators. The first argument is a bag; null counts as empty, except in Each with `keepsNull`. Their own
// expressions see one column, the member tuple, and nothing of the outer row.
struct Each {
  ExprPtr body;
  bool keepsNull = false;
};  // a body gives one tuple, or a bag of them
struct Where {
  ExprPtr condition;
};
struct Order {
  std::vector<SortKey> keys;
};  // stable
struct Unique {};
struct Take {};     // the second argument is a long
struct Product {};  // of all arguments, joining their tuples; an argument that is a tuple counts as a bag of one

// Only the rewrites make these two.
// What equals and sorts, as a plain long or bytearray, the way the argument does in Pig: see keyOf().
struct Key {};
struct HoldsNull {};  // is null, or is a tuple with a null field

}  // namespace op

using Operation = std::variant<op::ColumnAt, op::Literal, op::Scalar, op::Cast, op::Compute, op::Compare, op::Call,
                               op::Not, op::IsNull, op::And, op::Or, op::Choose, op::Fail, op::MakeTuple, op::FieldAt,
                               op::FieldsFrom, op::LookUp, op::Entries, op::Each, op::Where, op::Order, op::Unique,
                               op::Take, op::Product, op::Key, op::HoldsNull>;

struct Expr {
  Operation operation;
  Type type;
  std::vector<ExprPtr> arguments;
  Span span;

  // makeExpr works these out, for the whole expression with its nested ones.
  bool usesColumns = false;
  bool usesScalars = false;
  bool canFail = false;
  bool repeatable = true;
  size_t hash = 0;

  template <class Op>
  const Op* as() const {
    return std::get_if<Op>(&operation);
  }
};

ExprPtr makeExpr(Operation operation, Type type, std::vector<ExprPtr> arguments = {}, Span span = {});
ExprPtr columnAt(size_t index, Type type);
ExprPtr literal(Value value, Type type);
ExprPtr castTo(ExprPtr value, const Type& type, Span span = {});  // the value itself if it has that type
ExprPtr fieldAt(ExprPtr tuple, size_t index);
ExprPtr makeTuple(std::vector<ExprPtr> fields);
ExprPtr keyOf(ExprPtr value);  // a boolean, int, long or loaded bytearray is its own key

// Whether the two always give the same values.
bool same(const ExprPtr& a, const ExprPtr& b);

}  // namespace drover
