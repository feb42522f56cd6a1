// Lets SQL read rows from a Source.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/duckdb/database.h"
#include "engine/runtime/rows.h"
#include "schema/hive_type.h"

namespace drover::duck {

// Make one for each database. It must outlive the queries that use it.
class SourceFunction {
 public:
  struct Input {
    std::vector<Field> columns;  // at least one, with distinct names
    uint64_t expectedRows = 0;
    // Called each time that a query starts to scan: the source gives these columns, in this order.
    std::function<std::shared_ptr<Source>(const std::vector<size_t>& wanted)> open;
    // If given, one for each column: SQL sees these types, through vectors.h. Otherwise it sees flatType().
    std::vector<HiveType> tableTypes;
  };

  explicit SourceFunction(const Connection& connection);

  // The text to put after FROM.
  std::string add(Input input);
  void clear();

  // DuckDB keeps only an error's text. Call this when a query fails, to throw what a source threw instead.
  void rethrow();

 private:
  struct Callbacks;

  std::mutex mutex_;
  std::vector<std::shared_ptr<const Input>> inputs_;
  std::exception_ptr failure_;
};

}  // namespace drover::duck
