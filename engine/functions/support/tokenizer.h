// Splits text into a bag of words.
#pragma once

#include <string>
#include <string_view>

#include "engine/values/value.h"

namespace drover {

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view separators) : separators_(separators) {}  // a set of characters

  std::string_view tokenize(std::string_view text, ValueWriter& out) const;

 private:
  uint64_t markSeparators(std::string_view text, size_t block) const;

  std::string separators_;
};

}  // namespace drover
