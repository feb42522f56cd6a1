// The rows that a test writes in YAML, as typed values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/values/value.h"
#include "schema/table_layout.h"
#include "views/yaml.h"

namespace drover {

using Row = std::vector<Constant>;                        // timestamps are text
using PartialRow = std::vector<std::optional<Constant>>;  // absent: left out

// Keys among `others` are skipped. Throws for any other that is no field, and for a value that does not fit.
PartialRow readRow(const Yaml& row, const std::vector<TableField>& fields, const std::vector<std::string>& others = {});

Row fillIn(const PartialRow& row, const std::vector<TableField>& fields, size_t number);

// Stand-ins, all strings, for data without a schema.
std::vector<TableField> positionalFields(size_t count);

}  // namespace drover
