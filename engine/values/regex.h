// Java's regular expressions, run by PCRE2's JIT compiler.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace drover {

struct MatchBounds {
  size_t start = std::string_view::npos;  // if there is no match
  size_t end = 0;
};

// It remembers its last match, so each thread needs its own. All text must be valid UTF-8.
class Regex {
 public:
  explicit Regex(std::string_view javaPattern);  // throws a Fault::Data error for a malformed one
  Regex(Regex&&) noexcept;
  Regex& operator=(Regex&&) noexcept;
  ~Regex();

  // These throw a Fault::Data error when a pattern backtracks beyond all reason.
  bool matches(std::string_view text);                // the whole of it
  bool find(std::string_view text, size_t from = 0);  // the first match from that byte on
  bool findNext();                                    // in the same text, after a match

  // These are quicker, but leave no last match.
  bool accepts(std::string_view text);                          // as `matches`
  std::span<const MatchBounds> findAll(std::string_view text);  // valid until the next call

  size_t groupCount() const { return last_->groupCount; }  // without group 0, the whole match
  std::optional<size_t> groupNamed(std::string_view name) const;

  // Of the last match; none if it took no part.
  std::optional<std::string_view> group(size_t number) const {
    if (number >= last_->groupsSet || last_->bounds[2 * number] == std::string_view::npos) return {};
    const char* text = last_->text.data();
    return std::string_view(text + last_->bounds[2 * number], text + last_->bounds[2 * number + 1]);
  }

  std::pair<size_t, size_t> bounds() const { return {last_->bounds[0], last_->bounds[1]}; }  // of the last match

 private:
  struct Match {
    std::string_view text;
    size_t* bounds = nullptr;  // where each group starts and ends
    size_t groupsSet = 0;
    uint32_t groupCount = 0;
  };

  struct State;
  std::unique_ptr<State> state_;
  const Match* last_;
};

}  // namespace drover
