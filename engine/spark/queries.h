// The steps that bring rows together, in Spark's SQL. Their inputs' values are plain columns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/plan/node.h"
#include "engine/spark/select.h"

namespace drover::spark {

struct Query {
  std::string text;
  std::vector<std::string> names;
};

// Whether Spark cannot compute the measure from its value alone.
bool needsOurCode(const Measure& measure);

// The Group that finishes what this one has done to each partition. Its Collect joins bags.
step::Group merging(const Node& group);

// What a Group needs of its input: its keys, then for each measure a value and, for some, that value's key.
std::vector<ExprPtr> groupInputs(const step::Group& group);
Query groupQuery(const step::Group& group, const Select& inputs, std::vector<std::string> names);
std::string_view functionOf(const Measure& measure);

// Both sides are whole views. `small` is the side, if any, that is worth sending to every executor.
Query joinQuery(const step::Join& join, const Select& left, const Select& right, std::optional<size_t> small);

Query unionQuery(const std::vector<Select>& inputs);
Query limitQuery(int64_t count, bool ordered, const Select& input);

// Of a whole, shared view whose first column ranks the rows within each partition.
Query rankQuery(bool dense, const Select& ranked);

size_t columnOf(const ExprPtr& expr);

}  // namespace drover::spark
