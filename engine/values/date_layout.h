// The datetime patterns that most data has, in which every field has a fixed place.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/values/calendar.h"

namespace drover {

class DateLayout {
 public:
  // Each adds to the end. A field must be yyyy, MM, MMM, dd, HH, mm, ss or SSS, and new; for others it gives false.
  constexpr bool addField(char letter, size_t length) {
    const size_t field = kLetters.find(letter);
    const bool isName = letter == 'M' && length == 3;
    if (field == kLetters.npos || (length != kWidths[field] && !isName) || starts_[field] >= 0 ||
        size_ + length > kLongest)
      return false;
    starts_[field] = static_cast<int>(size_);
    namesMonth_ |= isName;
    for (; length > 0; --length, ++size_) {
      blank_[size_] = '0';
      slack_[size_] = isName ? 0x7F : 9;
    }
    return true;
  }
  constexpr bool addLiteral(char c) {
    if (size_ == kLongest) return false;
    blank_[size_++] = c;
    return true;
  }

  // Of a pattern without quotes, in which the other characters are literal.
  static constexpr DateLayout of(std::string_view pattern) {
    DateLayout layout;
    for (size_t at = 0; at < pattern.size(); at = layout.size_) {
      const size_t field = kLetters.find(pattern[at]);
      field == kLetters.npos ? layout.addLiteral(pattern[at]) : layout.addField(pattern[at], kWidths[field]);
    }
    return layout;
  }

  size_t size() const { return size_; }

  // The local time in milliseconds. None for text that is not exactly so, which a general parser may yet take.
  std::optional<int64_t> parse(std::string_view text) const;
  bool print(const WallTime& wall, TextBuilder& out) const;  // false, and nothing, for a year that does not fit

 private:
  static constexpr std::string_view kLetters = "yMdHmsS";
  static constexpr std::array<size_t, 7> kWidths = {4, 2, 2, 2, 2, 2, 3};
  static constexpr size_t kLongest = 32;

  std::array<char, kLongest> blank_{};  // the text with zeros for digits
  std::array<char, kLongest> slack_{};  // by how much each byte may exceed that
  size_t size_ = 0;
  bool namesMonth_ = false;
  std::array<int, 7> starts_ = {-1, -1, -1, -1, -1, -1, -1};
};

}  // namespace drover
