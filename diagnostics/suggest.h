// Finds the name that a user probably meant.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drover {

// "did you mean 'x'?" for the nearest of `known`, or nothing when none is near.
std::string didYouMean(std::string_view typed, const std::vector<std::string>& known);

}  // namespace drover
