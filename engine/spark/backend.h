// The back end that runs a plan as Spark SQL.
#pragma once

#include <memory>

#include "engine/hosts/user_functions.h"
#include "engine/plan/backend.h"
#include "engine/spark/sessions.h"
#include "engine/tables/catalog.h"

namespace drover::spark {

// For one script, whose tables and functions the executors need too. Spark starts when a plan is first run.
std::unique_ptr<Backend> makeBackend(Sessions& sessions, Catalog* catalog, const UserFunctions& functions);

}  // namespace drover::spark
