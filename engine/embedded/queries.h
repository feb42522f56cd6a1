// Join and Sort, as DuckDB queries over sources.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/duckdb/source_function.h"
#include "engine/plan/node.h"

namespace drover {

// The query for a Join or a Sort. `tables` name its inputs, whose columns are c0, c1 and so on.
std::string queryText(const Node& node, const std::vector<std::string>& tables, std::optional<uint64_t> limit);

class QueryEngine {
 public:
  explicit QueryEngine(const Settings& settings);

  bool suits(const Settings& settings) const;

  // One query at a time: the result must be gone before the next call.
  std::unique_ptr<Source> run(const Node& node, std::vector<std::shared_ptr<Source>> inputs,
                              std::optional<uint64_t> limit);

 private:
  class Rows;

  Settings settings_;
  duck::Database database_;
  duck::Connection connection_;
  duck::SourceFunction sources_;
};

}  // namespace drover
