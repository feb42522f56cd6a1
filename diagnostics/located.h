// Gives a place to the errors of code that does not know where it was called from.
#pragma once

#include "diagnostics/error.h"

namespace drover {

template <class Work>
decltype(auto) locatedAt(const Span& span, Work work) {
  try {
    return work();
  } catch (Error& error) {
    error.locate(span);
    throw;
  }
}

}  // namespace drover
