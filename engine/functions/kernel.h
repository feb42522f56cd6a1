// A kernel computes one column from others.
#pragma once

#include <functional>
#include <span>

#include "engine/runtime/context.h"
#include "engine/values/column.h"

namespace drover {

// It gets at least one row. Its result may point into its arguments. It fails the job by throwing an Error, which the
// caller gives the place in the script. It is only called for rows that the script really evaluates.
using Kernel = std::function<Column(std::span<const Column> arguments, size_t rows, Arena& arena)>;

// Called for each thread that needs the kernel, so a kernel may keep caches and scratch space.
using KernelFactory = std::function<Kernel(Context& context)>;

}  // namespace drover
