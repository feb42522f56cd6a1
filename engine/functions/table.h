// How the rows of the table of functions are written.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnostics/error.h"
#include "engine/functions/row_kernel.h"

namespace drover {

// A call that is being bound. Its arguments fit the signature; the function may refine the binding.
struct Call {
  const CallSite& site;
  Binding& binding;

  size_t size() const { return site.arguments.size(); }
  const std::string& name(size_t i) const { return site.arguments[i].name; }
  const Type& type(size_t i) const { return binding.parameters[i]; }
  std::vector<Field> fields() const;                         // the arguments' names and types
  bool spreads() const;                                      // so the number of arguments varies by row
  std::optional<std::string_view> constant(size_t i) const;  // a literal chararray

  // The arguments of DEFINE.
  const std::vector<std::string>& options() const { return site.constructorArguments; }
  std::string option(size_t i, std::string_view otherwise) const;
  bool flag(size_t i, bool otherwise) const;
  double number(size_t i, std::optional<double> otherwise = {}) const;
  int64_t whole(size_t i, std::optional<int64_t> otherwise = {}) const;

  void returns(Type type) const { binding.result.type = std::move(type); }
  void returns(std::string name, Type type) const { binding.result = {std::move(name), std::move(type)}; }
};

// Fails the job or, during binding, refuses the call. The function's name is put before the message.
[[noreturn]] void failCall(std::string message, std::string hint = {});
[[noreturn]] void failAssertion(std::string_view message);

class FunctionTable {
 public:
  using Setup = std::function<RowFunction(const Call&)>;

  struct Overload {
    std::string signature;  // see signature.h
    RowFunction body;       // or else
    Setup setup;
  };
  struct Entry {
    std::string package, name;
    std::string summary;
    std::vector<Overload> overloads;   // none if it is refused, and then the summary says why
    std::vector<std::string> aliases;  // with their packages
  };

  void enterPackage(std::string name) { package_ = std::move(name); }

  // `function` takes a Row, or takes a Call and returns what takes a Row.
  void add(std::string_view name, std::string_view signature, std::string_view summary, RowFunction function);
  void add(std::string_view name, std::string_view signature, std::string_view summary, Setup function);

  // Another signature of the function that was added last.
  void overload(std::string_view signature, RowFunction function);
  void overload(std::string_view signature, Setup function);

  // Another name, in this package, for a function that was added before: one of this package, or one of Pig's own.
  void alias(std::string_view name, std::string_view original);
  void refuse(std::string_view name, std::string_view reason);

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::string package_;
  std::vector<Entry> entries_;
};

constexpr std::string_view kBuiltInPackage = "org.apache.pig.builtin";
constexpr std::string_view kInternalPackage = "drover";  // for what plans call and scripts do not

const FunctionTable& functionTable();

}  // namespace drover
