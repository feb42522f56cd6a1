// Hands the results of NPath's matcher back to SQL, as a function of a row's number.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/duckdb/database.h"

namespace drover::sql {

// Make one for each database. Nothing may be added or cleared while a query runs.
class PathLengths {
 public:
  explicit PathLengths(const duck::Connection& connection);
  PathLengths(const PathLengths&) = delete;
  PathLengths& operator=(const PathLengths&) = delete;

  // An expression that gives `lengths[rowid]`.
  std::string add(std::vector<int32_t> lengths);
  void clear() { searches_.clear(); }

 private:
  static void lookUp(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output);

  std::vector<std::vector<int32_t>> searches_;
};

}  // namespace drover::sql
