// Text with `${..}` in it, parsed once for all partitions. Vars and `env.*` are already filled in.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "views/calendar.h"

namespace drover {

struct View;

using Vars = std::map<std::string, std::string, std::less<>>;
using Values = std::vector<std::string>;  // one for each of a view's parameters, in canonical spelling

struct Piece {
  enum class Kind : uint8_t { Text, Parameter, Path, Secret, RunId, RunTime };
  enum class Edge : uint8_t { None, First, Last };

  Kind kind = Kind::Text;
  std::string text;  // the text; a parameter's format; the name of a dependency, an output, `this` or a secret

  // `${day-1.first+6}`
  size_t parameter = 0;
  ParameterType type = ParameterType::String;
  int64_t shift = 0;
  Edge edge = Edge::None;
  int64_t edgeShift = 0;

  // For a parameter.
  std::string render(const Values& values, const Calendar& calendar) const;
  OrdinalRange periods(const Values& values, ParameterType as, const Calendar& calendar) const;
};

struct Template {
  std::vector<Piece> pieces;

  // Both throw an Error without a span for a name that `view` and `vars` do not have.
  static Template parse(std::string_view text, const View& view, const Vars& vars);
  static Template parseReference(std::string_view inBraces, const View& view, const Vars& vars);

  bool has(Piece::Kind kind) const;
  bool isPlain() const;  // it holds only text and parameters
  std::string render(const std::function<std::string(const Piece&)>& valueOf) const;
  std::string render(const Values& values, const Calendar& calendar) const;  // a plain one
};

// What stands in the braces of each `${..}`.
std::vector<std::string_view> referencesIn(std::string_view text);

// The value of `env.NAME` or `secret.NAME`. Throws if it is not set.
std::string environmentValue(const std::string& name);

}  // namespace drover
