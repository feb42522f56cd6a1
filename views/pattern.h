// Patterns: `package/view/value/..`, with lists, ranges and `*`.
#pragma once

#include <string>
#include <vector>

#include "views/project.h"

namespace drover {

inline constexpr size_t kMaxPartitions = 5'000'000;  // in one command

// Some of a parameter's values, or all.
struct ValueSet {
  bool all = true;
  std::vector<OrdinalRange> ranges;
  std::vector<std::string> strings;

  static ValueSet declaredBy(const Parameter& parameter, const Calendar& calendar, int64_t now);
  bool contains(ParameterType type, std::string_view value) const;
  bool isFinite() const;
  Values list(ParameterType type) const;  // of a finite one
};

// The partitions of one view that a pattern means.
struct Selection {
  const View* view = nullptr;
  std::vector<ValueSet> parts;  // one for each parameter
  bool byName = false;          // the pattern spells the view out

  static Selection whole(const View& view) { return {&view, std::vector<ValueSet>(view.parameters.size())}; }
  bool contains(std::string_view key) const;
};

// No patterns mean every view. `now`, in seconds, fixes `today`. Throws for a pattern that can match nothing.
std::vector<Selection> parsePatterns(const Project& project, const std::vector<std::string>& patterns, int64_t now);
bool anyContains(const std::vector<Selection>& selections, std::string_view view, std::string_view key);

// Splits at each `separator` that is outside `${..}`.
std::vector<std::string_view> splitPattern(std::string_view text, std::string_view separator);

// The views that the start of a pattern names, and the parts that are left for values. Throws if there are none.
struct NamedViews {
  std::vector<const View*> views;
  bool byName = false;
  std::vector<std::string_view> valueParts;
};
NamedViews viewsNamedBy(const Project& project, std::string_view pattern);

// What a dependency of the partition with `values` reads of one target.
Selection selectionOf(const Dependency::Target& target, const Values& values, const Calendar& calendar, int64_t now);

// What `reader` gets of a table that it does not list: like-named parameters match, and periods by containment.
Dependency::Target implicitTarget(const View& reader, const View& table);

// The keys of all combinations of values.
std::vector<std::string> combinations(const std::vector<Values>& choices);

}  // namespace drover
