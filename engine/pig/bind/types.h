// How Pig reconciles types: those of two operands or inputs, and a declared one with the actual one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/values/type.h"

namespace drover::pig {

// What becomes of containers whose insides differ.
enum class Insides { Convert, Forget };

// Numbers widen, and a bytearray takes the other type. Names are those of `a`, where it has any.
std::optional<Type> commonType(const Type& a, const Type& b, Insides insides = Insides::Convert);

// The type that a cast or AS really gives: where it says bytearray, or leaves a container empty, `actual` stays.
// Throws an error without a span if tuples differ in width.
Type refine(const Type& declared, const Type& actual, bool keepsNames);

// A tuple of unknown width that can hold these values. Tuples among `spread` stand for their fields.
Type openTupleOf(const std::vector<Type>& fields, const std::vector<Type>& spread);

// "an int", "a bag"
std::string withArticle(const Type& type);

}  // namespace drover::pig
