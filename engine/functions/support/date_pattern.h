// Joda-Time's patterns for printing and parsing datetimes, in English.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/values/date_layout.h"

namespace drover {

class DatePattern {
 public:
  explicit DatePattern(std::string_view pattern);  // fails the call if malformed

  struct Rules {
    bool keepsOffset = false;        // an offset in the text becomes the value's zone
    bool allowsSkippedTime = false;  // a time that clocks skip is read by the offset before
    bool allowsDayOverflow = false;  // February 30 is in March
  };
  std::optional<DateTime> parse(std::string_view text, const Zone& zone, Rules rules) const;
  void print(const DateTime& time, TextBuilder& out) const;

  // A run of one pattern letter, or literal text.
  struct Token {
    char letter = 0;
    size_t length = 0;
    size_t mostDigits = 0;  // when parsing; 0 if it is no number
    std::string literal;
  };

 private:
  std::optional<DateTime> parseTokens(std::string_view text, const Zone& zone, Rules rules) const;

  std::vector<Token> tokens_;
  std::optional<DateLayout> layout_ = DateLayout();  // if the pattern is that simple
  bool endsInOffset_ = false;                        // which then follows the layout
  int64_t firstTwoDigitYear_;
};

// The instant at which clocks show `local`. A time that they skip is read by the offset before.
int64_t resolveLocalTime(int64_t local, const Zone& zone);

int64_t currentMillis();

}  // namespace drover
