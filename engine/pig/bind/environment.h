// The names that a script has defined so far: relations, functions and commands.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "diagnostics/error.h"
#include "engine/hosts/user_functions.h"
#include "engine/pig/text/syntax.h"
#include "engine/plan/node.h"

namespace drover::pig {

// What a relation was made from, through inputs and scalars. Both lists ascend.
struct Ancestry {
  std::vector<size_t> mistakes;  // of Environment::mistakes
  std::vector<size_t> loads;     // of Environment::loads
  size_t depth = 0;              // in operators
  bool isUnsettled = false;      // its schema may come from files that the script has yet to write

  void add(const Ancestry& other);
};

struct Relation {
  std::string alias;
  NodePtr node;  // null: its schema cannot be known
  Type row = Kind::Tuple;
  Span span;
  Ancestry ancestry;
  std::map<std::string, Type> nested;  // the rows of its block's aliases

  // Pig stores and dumps all that FLATTEN gives, even where that is more than the schema says. These are such rows.
  NodePtr wider;
  Relation asWritten() const;
};

// Thrown on meeting a relation whose schema cannot be known. The cause has been recorded already.
struct Unknowable {};

struct Environment {
  struct Mistake {
    Diagnostic diagnostic;
    bool matters = false;  // it does once something needs the relation that has it
  };
  struct Load {
    std::vector<Path> paths;  // absolute
    std::string table;        // or else this
    Span span;
  };

  explicit Environment(Context& context) : context(context) {}

  // Null if there is none. A relation that is found joins `current`, and throws Unknowable if it has no node.
  const Relation* findRelation(const Name& name);
  const Relation& requireRelation(const Name& name);
  void record(const Error& error, bool matters = false);
  // Pig refuses a function or loader that no jar can hold, even in a relation that nothing uses.
  bool isUnknownToPig(const Error& error) const;

  StorageCall resolve(const StorageCall& call) const;  // after DEFINE
  bool hasFunction(const Name& name);                  // if not, it records the mistake
  ExprPtr call(const std::string& function, std::vector<ExprPtr> values, std::vector<Argument> arguments,
               const Span& span);
  ExprPtr callBuiltIn(std::string_view function, std::vector<ExprPtr> values, const Span& span);

  Context& context;
  std::shared_ptr<UserFunctions> functions;
  std::map<std::string, Relation> relations;  // "@" is the latest
  std::map<std::string, StorageCall> definitions;
  std::map<std::string, StreamCommand> commands;
  std::vector<Mistake> mistakes;
  std::vector<Load> loads;
  Ancestry current;  // of the statement being bound
};

// Like castTo, but the literal null simply takes the type.
ExprPtr convert(ExprPtr value, const Type& type, const Span& span);
bool isNullLiteral(const Expr& value);

}  // namespace drover::pig
