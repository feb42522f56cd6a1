// The kernels behind Pig's operators. Both operands have the given type.
#pragma once

#include "diagnostics/source.h"
#include "engine/functions/kernel.h"
#include "engine/values/type.h"

namespace drover {

enum class Arithmetic { Add, Subtract, Multiply, Divide, Modulo, Negate };
enum class Comparison { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual };

Kernel arithmeticKernel(Arithmetic operation, Kind operands);
Kernel comparisonKernel(Comparison comparison, Kind operands);

// Values that become null are counted in the context, under the cast's place in the script.
Kernel castKernel(const Type& from, const Type& to, const Span& span, Context& context);

}  // namespace drover
