// A bound script in the form that each engine takes.
#pragma once

#include "engine/pig/job.h"
#include "engine/sql/job.h"
#include "transformations/transformer.h"

namespace drover {

PigScript pigScriptOf(const BoundScript& script);
SqlScript sqlScriptOf(const BoundScript& script);

}  // namespace drover
