// Splits text into a bag of words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/values/byte_marks.h"
#include "engine/values/value.h"

namespace drover {

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view separators);  // a set of characters

  std::string_view tokenize(std::string_view text, ValueWriter& out) const;

 private:
  uint64_t markSeparators(std::string_view text, size_t block) const;

  std::string separators_;
  std::vector<Lane> lanes_;  // each filled with one separator, if all are ASCII
};

}  // namespace drover
