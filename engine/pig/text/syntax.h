// The syntax tree of Pig Latin, after parameters, imports and macros have been expanded.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "diagnostics/source.h"
#include "engine/functions/operators.h"
#include "engine/storage/storage.h"
#include "engine/values/value.h"

namespace drover::pig {

// An alias or a field. Inside a macro, the macro's own aliases have another name than the one written.
struct Name {
  std::string text;
  std::string written;
  Span span;
};

namespace form {

struct Literal {
  Constant value;
  Type type;
};
struct Named {
  Name name;
};
struct Position {
  size_t index;
};
// `a .. b`, of which one end may be left out; `*` has neither. The ends that it has are its operands.
struct Range {
  bool hasFirst = false;
  bool hasLast = false;
};
struct Call {
  std::string function;
};
struct Cast {
  Type type;
};
struct Compute {
  Arithmetic operation;
};
struct Compare {
  Comparison comparison;
};
struct Matches {};
struct And {};
struct Or {};
struct Not {};
struct IsNull {};
struct In {};
struct Choose {};  // condition, value.., and perhaps a last value: `? :` and CASE WHEN
struct Switch {};  // CASE x WHEN: the same after a first operand, with values to compare it to for conditions
struct Dot {};     // a tuple, bag or relation, and then the fields wanted of it
struct LookUp {
  std::optional<std::string> key;
};
struct Tuple {};
struct Bag {};
struct Map {};  // key, value..
struct MapLiteral {};

}  // namespace form

struct Expression {
  using Form =
      std::variant<form::Literal, form::Named, form::Position, form::Range, form::Call, form::Cast, form::Compute,
                   form::Compare, form::Matches, form::And, form::Or, form::Not, form::IsNull, form::In, form::Choose,
                   form::Switch, form::Dot, form::LookUp, form::Tuple, form::Bag, form::Map, form::MapLiteral>;
  Form form;
  std::vector<Expression> operands;
  Span span;
  size_t height = 1;

  template <class F>
  const F* as() const {
    return std::get_if<F>(&form);
  }
};

// What follows AS. A field without a type is Bytes.
struct DeclaredFields {
  std::vector<Field> fields;
  Span span;
};

struct FunctionClause {
  StorageCall call;
  Span span;
};

struct GenerateItem {
  Expression value;
  bool flattened = false;
  std::optional<DeclaredFields> as;
};

struct OrderKey {
  Expression field;
  bool descending = false;
};

// One statement of a FOREACH's block.
struct NestedStatement {
  enum class Operator { None, Filter, Order, Distinct, Limit, Cross, Foreach };

  std::string alias;
  Operator what = Operator::None;
  std::vector<Expression> inputs;  // with no operator, the alias's value
  std::optional<Expression> argument;
  std::vector<OrderKey> keys;
  std::vector<GenerateItem> items;
  Span span;
};

struct StreamCommand {
  struct Channel {
    std::string file;  // empty: standard input or output
    std::optional<FunctionClause> format;
  };

  std::string text;
  Channel input;
  Channel output;
  std::vector<std::string> files;  // shipped or cached; "path#name" gives one another name
  Span span;
};

namespace clause {

struct Alias {};
struct Load {
  std::string location;
  Span locationSpan;
  FunctionClause loader;
  std::optional<DeclaredFields> as;
};
struct Filter {
  Expression condition;
};
struct Foreach {
  bool hasBlock = false;
  std::vector<NestedStatement> block;
  std::vector<GenerateItem> items;
};
struct Keys {
  enum class Mode { By, All, Any };

  Mode mode = Mode::By;
  std::vector<Expression> values;
  bool inner = false;
  Span span;
};
struct Group {
  std::vector<Keys> keys;  // for each input
};
struct Join {
  std::vector<Keys> keys;  // for each input
  bool keepsLeft = false;
  bool keepsRight = false;
};
struct Cross {};
struct Union {
  bool onSchema = false;
};
struct Distinct {};
struct Order {
  std::vector<OrderKey> keys;
};
struct Rank {
  std::vector<OrderKey> keys;
  bool dense = false;
};
struct Limit {
  Expression count;
};
struct Sample {
  Expression share;
};
struct Cube {
  struct Dimensions {
    bool rollup = false;
    std::vector<Expression> fields;
  };
  std::vector<Dimensions> parts;
};
struct Stream {
  std::variant<Name, StreamCommand> command;
  std::optional<DeclaredFields> as;
};
// A SPLIT's branch for rows that meet no condition.
struct Otherwise {
  std::vector<Expression> conditions;
  bool keepsNulls = false;
};
// Stands where a statement could not be read, so that its readers are not blamed as well.
struct Unreadable {};

}  // namespace clause

struct Operator {
  using Clause =
      std::variant<clause::Alias, clause::Load, clause::Filter, clause::Foreach, clause::Group, clause::Join,
                   clause::Cross, clause::Union, clause::Distinct, clause::Order, clause::Rank, clause::Limit,
                   clause::Sample, clause::Cube, clause::Stream, clause::Otherwise, clause::Unreadable>;

  // An alias, "@" for the latest relation, or an operator in parentheses.
  struct Input {
    Name name;
    std::shared_ptr<const Operator> inlined;
  };

  Clause clause;
  std::vector<Input> inputs;
  Span span;
  std::vector<Name> calls;  // the functions in its expressions
};

namespace statement {

struct Assign {
  std::string alias;  // empty after `=>`
  Operator value;
};
// Each branch's operator has no inputs of its own.
struct Split {
  Operator::Input input;
  std::vector<Assign> branches;
};
struct Store {
  std::string alias;
  Operator::Input input;
  std::string location;
  Span locationSpan;
  FunctionClause storer;
};
struct Assert {
  Operator::Input input;
  Expression condition;
  std::string message;
};
struct DefineFunction {
  std::string alias;
  StorageCall call;
};
struct DefineCommand {
  std::string alias;
  StreamCommand command;
};
// One of the shell's commands, such as DUMP, REGISTER or fs.
struct Command {
  struct Word {
    std::string text;  // without quotes
    Span span;
  };

  std::string name;  // in lower case
  std::vector<Word> words;
  std::string line;  // the words as written
};

}  // namespace statement

struct Statement {
  std::variant<statement::Assign, statement::Split, statement::Store, statement::Assert, statement::DefineFunction,
               statement::DefineCommand, statement::Command>
      form;
  Span span;
};

}  // namespace drover::pig
