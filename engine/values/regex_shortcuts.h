// The shapes of regular expression that are most used, and are quicker to match without an engine.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/values/byte_marks.h"

namespace drover {

struct MatchBounds {
  size_t start = std::string_view::npos;  // if there is no match
  size_t end = 0;
};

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

// One character, such as \s or [^a-z], or a run of them. It is for ASCII text only.
class ClassPattern {
 public:
  static bool isOne(std::string_view pattern);
  ClassPattern(std::string_view pattern, const std::bitset<128>& members);

  MatchBounds find(std::string_view text, size_t from) {
    const size_t start = skip(text, from, false);
    if (start == text.size()) return {};
    return {start, repeats_ ? skip(text, start, true) : start + 1};
  }
  void forget() { block_ = std::string_view::npos; }  // before another text

 private:
  // Past the members, or past the others.
  size_t skip(std::string_view text, size_t at, bool members) {
    for (; at < text.size(); at = block_ + kMarkBlock) {
      if (block_ != at - at % kMarkBlock) mark(text, at - at % kMarkBlock);
      const uint64_t stops = (members ? ~marks_ : marks_) >> at % kMarkBlock;
      if (stops != 0) return at + std::countr_zero(stops);
    }
    return text.size();
  }
  void mark(std::string_view text, size_t block);

  struct Range {
    Lane below, last;
  };
  std::vector<Range> ranges_;
  bool repeats_;
  size_t block_ = std::string_view::npos;  // of the text, which `marks_` is for
  uint64_t marks_ = 0;
};

}  // namespace drover
