// Java's String.replaceAll.
#pragma once

#include <optional>
#include <string_view>

#include "engine/values/arena.h"
#include "engine/values/regex.h"

namespace drover {

// A pattern that gives null where it is malformed.
struct LenientRegex {
  explicit LenientRegex(std::string_view pattern);
  std::optional<Regex> regex;
};

// `replacement` may hold $1, ${name} and backslash escapes. None if the pattern, or a replacement that is used, is
// malformed.
std::optional<std::string_view> replaceAll(std::string_view text, LenientRegex& pattern, std::string_view replacement,
                                           TextBuilder& out);

}  // namespace drover
