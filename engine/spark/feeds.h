// The rows that a task starts from.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/spark/task.h"

namespace drover::spark {

// Spark's next batch, as arrow.h describes it; nothing at the end.
using NextBatch = std::function<std::optional<Members>(Arena& arena)>;

// Serves the task's Load. The splits from `first` up to `end` are this task's, if it is fed splits.
std::shared_ptr<Loader> feedLoader(const Task& task, size_t first, size_t end, NextBatch next, Context& context);

}  // namespace drover::spark
