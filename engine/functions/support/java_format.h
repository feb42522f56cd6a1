// Java's String.format.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/functions/support/date_pattern.h"
#include "engine/values/value.h"

namespace drover {

class JavaFormat {
 public:
  // A width or precision may be this large.
  static constexpr int kWidest = 1'000'000;

  // Literal text, and then at most one conversion.
  struct Piece {
    std::string literal;
    char conversion = 0;  // in lower case
    bool upperCase = false;
    size_t argument = 0;
    uint32_t flags = 0;  // a bit for each character from the space on
    int width = 0, precision = -1;
    char timeField = 0;
    std::optional<DatePattern> timePattern;

    bool has(char flag) const { return (flags >> (flag - ' ') & 1) != 0; }
  };

  // Both fail the call where Java throws.
  explicit JavaFormat(std::string_view format);
  void format(std::span<const Value> arguments, const Zone& zone, Arena& arena, TextBuilder& out) const;

 private:
  std::string text_;
  std::vector<Piece> pieces_;
};

}  // namespace drover
