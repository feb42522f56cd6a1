#include "engine/pig/run/backends.h"

#include "diagnostics/error.h"
#include "engine/embedded/backend.h"

namespace drover::pig {

std::shared_ptr<Backend> Backends::embedded() {
  if (!embedded_) embedded_ = makeEmbeddedBackend();
  return embedded_;
}

std::shared_ptr<Backend> Backends::get(const JobSetup& setup, const UserFunctions& functions) {
  if (setup.engine == "local") return embedded();
  if (setup.engine == "spark") return spark::makeBackend(spark_, setup.catalog, functions);
  throw Error(Fault::Definition, "the engine '" + setup.engine + "' is not supported");
}

}  // namespace drover::pig
