// A function's signature. The text that the reference shows is also what calls are checked against:
//
//   (text: chararray, [from: int], others: any?..) -> name: int
//
// Brackets mark an optional parameter, and ".." one that repeats. A null argument makes the result null unless its type
// ends in "?". A type is a scalar type; tuple, bag or map, whatever they hold; {T} for a bag of one field; or any.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/functions/function.h"

namespace drover {

// How the arguments of a call fit a signature.
struct Fit {
  int cost = 0;  // of the casts it needs; the cheapest signature wins
  std::vector<Type> parameters;
  std::vector<size_t> strict;  // the arguments whose nulls make the result null
  Field result;
};

std::optional<Fit> fitSignature(std::string_view signature, const std::vector<Argument>& arguments);

}  // namespace drover
