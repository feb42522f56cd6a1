// The methods of Java's String, on UTF-8. Indexes count UTF-16 units.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/values/arena.h"

namespace drover {

enum class LetterCase { Lower, Upper };

std::string_view changeCase(std::string_view text, LetterCase to, Arena& arena);
std::string_view changeFirstCase(std::string_view text, LetterCase to, Arena& arena);
bool equalInAnyCase(std::string_view a, std::string_view b);

// The units from `from` up to `to`, or to the end. Half a surrogate pair becomes '?'.
std::string_view sliceUnits(std::string_view text, size_t from, size_t to, Arena& arena);

int32_t indexOf(std::string_view text, std::string_view wanted, int32_t from);
int32_t lastIndexOf(std::string_view text, std::string_view wanted);

}  // namespace drover
