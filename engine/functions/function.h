// The table of functions, and how a call is bound to a kernel.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/functions/kernel.h"
#include "engine/values/type.h"

namespace drover {

struct Argument {
  std::string name;  // of the field, where the argument is one
  Type type;
  std::optional<Constant> constant;
  bool spread = false;  // an open tuple that stands for all its fields, as `*` does without a schema
  bool sorted = false;  // a bag whose order a nested ORDER fixes
};

struct CallSite {
  std::vector<std::string> constructorArguments;  // from DEFINE
  std::vector<Argument> arguments;
  const Settings& settings;
};

// What a function over one bag computes, where the plan can do without the bag. All but CountAll and IsEmpty look at
// the first field of each tuple.
enum class Aggregate { None, Count, CountAll, IsEmpty, Sum, Average, Min, Max };

// A function, made concrete for one call.
struct Binding {
  Field result;
  std::vector<Type> parameters;  // the binder casts each argument to its type here; if empty, it casts none
  KernelFactory kernel;
  Aggregate aggregate = Aggregate::None;
  bool repeatable = true;  // gives the same result each time, and does nothing else

  // Set by bindFunction: with the arguments, enough to bind the call again in another process.
  std::string name;
  std::vector<std::string> constructorArguments;
  std::vector<Argument> arguments;
};

// One row of the table.
struct Function {
  std::string name;       // with its Java package: org.apache.pig.builtin.UPPER
  std::string signature;  // for the reference and for errors: "(text: chararray) -> chararray"
  std::string summary;
  std::function<Binding(const CallSite&)> bind;  // throws a Fault::Definition error without a span
};

const std::vector<Function>& builtInFunctions();

// By full name, or by a name within the packages that Pig searches and those of `udf.import.list`. Null if none.
const Function* findFunction(std::string_view name, const Settings& settings);

std::shared_ptr<const Binding> bindFunction(const Function& function, const CallSite& site);

}  // namespace drover
