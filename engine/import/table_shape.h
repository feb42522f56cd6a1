// Finds, from a file's first records, how they are delimited and where the table starts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/import/import.h"
#include "engine/import/records.h"

namespace drover::importing {

struct TableShape {
  Dialect dialect;
  size_t width = 0;
  std::optional<std::vector<std::string>> header;  // without empty cells at its end
  size_t recordsBefore = 0;                        // the first row of data, blank ones included
};

TableShape findShape(const ImportOptions& options, Context& context, std::vector<std::string>& notes);

// "Unit Price (€)" is `unit_price`. Names are in lower case, as in Hive; `place` names one that has no letter.
std::string columnName(std::string_view heading, size_t place);

}  // namespace drover::importing
