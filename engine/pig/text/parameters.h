// Parameter substitution, the textual step before a script is parsed.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "diagnostics/error.h"

namespace drover::pig {

// What takes the place of a value that cannot be known without running the script. It reads as a number and as text.
constexpr std::string_view kStandIn = "1970010100";

// A script after substitution, which knows where each part of it was written.
struct Expansion {
  struct Piece {
    size_t start;   // in `text`
    size_t offset;  // in the source
    size_t length;  // in the source, if it is a parameter's value; 0 if it is copied
    bool isValue = false;
  };

  std::string text;
  Span origin;
  std::vector<Piece> pieces;
  std::string commands;  // in backquotes, which gave values

  Span spanOf(size_t start, size_t end) const;

  // Part of a string, as a macro's argument: values in it are escaped so that they survive another substitution.
  std::string asArgument(size_t start, size_t end) const;
};

class Parameters {
 public:
  // Gives what a command in backquotes prints, or throws.
  using Shell = std::function<std::string(const std::string& command)>;

  struct Undefined {
    std::string name;
    Diagnostic diagnostic;
  };

  explicit Parameters(Shell shell) : shell_(std::move(shell)) {}

  // For a macro or another script. It sees these parameters, and must not outlive them.
  Parameters inner(const Shell& shell = {}) const;

  void setText(const std::string& name, std::string text);
  void setValue(const std::string& name, std::string value);  // never read as Pig Latin inside a string
  void assign(std::string_view assignment);                   // "name=value", as after -p
  void assignFrom(const std::shared_ptr<const SourceText>& parameterFile);

  // Obeys %declare and %default, and replaces parameters outside comments and macros' bodies. Those without a value are
  // replaced by kStandIn and added to `undefined`.
  Expansion expand(const Span& script, std::vector<Undefined>& undefined);

 private:
  friend class Expander;

  struct Entry {
    std::string text;
    bool isValue = false;
  };

  const Entry* find(std::string_view name) const;
  std::vector<std::string> names() const;
  void assign(const Span& line);

  Shell shell_;
  const Parameters* outer_ = nullptr;
  std::map<std::string, Entry, std::less<>> entries_;
};

Span wholeOf(std::shared_ptr<const SourceText> source);

}  // namespace drover::pig
