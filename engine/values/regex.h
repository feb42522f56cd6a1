// Java's regular expressions, run by PCRE2's JIT compiler.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

namespace drover {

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

  size_t groupCount() const;  // without group 0, the whole match
  std::optional<size_t> groupNamed(std::string_view name) const;
  std::optional<std::string_view> group(size_t number) const;  // of the last match; none if it took no part
  std::pair<size_t, size_t> bounds() const;                    // where the last match starts and ends

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
