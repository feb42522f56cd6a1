// The one exception that drover throws, and how it is shown.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "diagnostics/source.h"

namespace drover {

// Whose fault a failure is. It decides the exit status, and whether trying again can help.
enum class Fault {
  Definition,   // a mistake in a script, a view or a command line
  Data,         // the input breaks a rule: a corrupt file, a failed ASSERT, a function that throws
  Environment,  // may pass: a full disk, a missing file, a process that died
  Cancelled,
  Internal,  // ours
};

struct Diagnostic {
  std::string message;  // lower case, no full stop
  Span span;
  std::string hint;  // what to do about it

  // "file:line:column: error: message", the line with a caret under the span, and the hint.
  std::string render(std::string_view severity = "error") const;
};

class Error : public std::exception {
 public:
  Error(Fault fault, std::string message, Span span = {}, std::string hint = {});
  Error(Fault fault, std::vector<Diagnostic> diagnostics);

  Fault fault() const { return fault_; }
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  const char* what() const noexcept override { return diagnostics_.front().message.c_str(); }
  std::string render() const;

  // Gives a place to the diagnostics that have none.
  void locate(const Span& span);

 private:
  Fault fault_;
  std::vector<Diagnostic> diagnostics_;
};

// A Fault::Environment error for a system call that failed: "`what`: " and the meaning of errno.
Error systemError(std::string_view what);

}  // namespace drover
