// A view's query in Spark's own dialect.
#pragma once

#include "engine/spark/sessions.h"
#include "engine/sql/job.h"

namespace drover::spark {

// It does not start Spark, so an output has only the fields that its view declares.
ScriptFacts inspectSql(const SqlScript& script, const JobSetup& setup);

JobReport runSql(const SqlScript& script, const JobSetup& setup, Sessions& sessions);

}  // namespace drover::spark
