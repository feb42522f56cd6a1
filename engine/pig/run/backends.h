// The back ends, each started when a script first needs it.
#pragma once

#include <memory>

#include "engine/spark/backend.h"
#include "engine/tables/job.h"

namespace drover::pig {

class Backends {
 public:
  std::shared_ptr<Backend> embedded();

  // That of the setup's engine, for one script.
  std::shared_ptr<Backend> get(const JobSetup& setup, const UserFunctions& functions);

  spark::Sessions& sparkSessions() { return spark_; }

 private:
  std::shared_ptr<Backend> embedded_;
  spark::Sessions spark_;
};

}  // namespace drover::pig
