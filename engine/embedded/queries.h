// Joins and Sorts that do not fit in memory, as DuckDB queries over sources.
#pragma once

#include <memory>
#include <vector>

#include "engine/duckdb/source_function.h"
#include "engine/plan/node.h"

namespace drover {

class QueryEngine {
 public:
  explicit QueryEngine(const Settings& settings);

  bool suits(const Settings& settings) const;

  // One query at a time: the result must be gone before the next call. A Sort takes the rows of a SortInput.
  std::unique_ptr<Source> run(const Node& node, std::vector<std::shared_ptr<Source>> inputs);

 private:
  class Rows;

  Settings settings_;
  duck::Database database_;
  duck::Connection connection_;
  duck::SourceFunction sources_;
};

}  // namespace drover
