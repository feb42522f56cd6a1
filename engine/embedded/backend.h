// The back end that runs in this process.
#pragma once

#include <memory>

#include "engine/plan/backend.h"

namespace drover {

// It opens DuckDB when a plan first needs it, and keeps it for later plans.
std::unique_ptr<Backend> makeEmbeddedBackend();

}  // namespace drover
