// The SQL that PostgreSQL and SQLite spell alike.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scheduler/exports/shipment.h"

namespace drover {

struct TableSql {
  std::string table;  // quoted
  const Shipment& shipment;
  const std::vector<TableField>& fields;
  std::function<std::string(const HiveType&)> typeName;
  std::vector<std::string> columns;  // those that the table has

  std::string create() const;
  std::string index(std::string_view quotedName) const;  // on the parameters
  std::string remove() const;                            // the partition's rows, with its values as $1, $2..
  std::string columnList() const;                        // throws if the table lacks a field
};

}  // namespace drover
