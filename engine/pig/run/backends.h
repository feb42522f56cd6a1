// The back ends, each started when a script first needs it.
#pragma once

#include <memory>
#include <string>

#include "engine/plan/backend.h"

namespace drover::pig {

class Backends {
 public:
  Backend& get(const std::string& engine);  // as in JobSetup

 private:
  std::unique_ptr<Backend> embedded_;
};

}  // namespace drover::pig
