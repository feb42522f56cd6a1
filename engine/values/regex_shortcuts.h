// The shapes of regular expression that are most used, and are quicker to match without an engine.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/values/byte_marks.h"
#include "engine/values/regex.h"

namespace drover {

// Plain text, maybe with .* before or after it.
class LiteralPattern {
 public:
  static std::optional<LiteralPattern> of(std::string_view pattern);

  bool isExact() const { return !anyBefore_ && !anyAfter_; }
  size_t size() const { return text_.size(); }
  bool mayMatch(std::string_view text) const;                  // all of it, if .* stood for line ends too
  MatchBounds find(std::string_view text, size_t from) const;  // of an exact one

 private:
  std::string text_;
  bool anyBefore_ = false, anyAfter_ = false;
};

bool mayHoldLineEnd(std::string_view text);

// A text without line ends matches .*X.* if X is found in it, and a search is far quicker than backing up from the end.
// This gives that X, or none for a pattern of another shape.
std::optional<std::string> searchFor(std::string_view pattern);

// One character, such as \s or [^a-z], or a run of them. It is for ASCII text only.
class ClassPattern {
 public:
  static bool isOne(std::string_view pattern);
  ClassPattern(std::string_view pattern, const std::bitset<128>& members);

  void findAll(std::string_view text, std::vector<MatchBounds>& matches) const;

 private:
  struct Range {
    Lane below, last;
  };
  std::vector<Range> ranges_;
  bool repeats_;
};

}  // namespace drover
