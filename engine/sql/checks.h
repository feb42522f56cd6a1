// A view's `checks`, run on its new data before that is published.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/sql/job.h"

namespace drover {

struct DataCheck {
  enum class Kind { NotNull, Unique, MinRows, Sql };

  Kind kind = Kind::MinRows;
  std::vector<std::string> columns;  // NotNull, Unique
  uint64_t rows = 0;                 // MinRows
  SqlScript query;                   // Sql: its rows are violations
  Span span;
};

// `staged` is the table `this`; the setup's catalog gives all others. Throws one Fault::Data error that has, for each
// check that fails, the number of violations and the first few.
void runChecks(const std::vector<DataCheck>& checks, const Table& staged, const JobSetup& setup, SqlRunner& runner);

}  // namespace drover
