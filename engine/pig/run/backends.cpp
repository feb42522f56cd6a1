#include "engine/pig/run/backends.h"

#include "diagnostics/error.h"
#include "engine/embedded/backend.h"

namespace drover::pig {

Backend& Backends::get(const std::string& engine) {
  if (engine != "local") throw Error(Fault::Definition, "the engine '" + engine + "' is not supported");
  if (!embedded_) embedded_ = makeEmbeddedBackend();
  return *embedded_;
}

}  // namespace drover::pig
