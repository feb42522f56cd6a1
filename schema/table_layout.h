// What a table's files hold, and how they are written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/hive_type.h"

namespace drover {

struct TableField {
  std::string name;
  HiveType type;
  std::string description;
  bool isVolatile = false;  // left out of a result's hash

  bool operator==(const TableField&) const = default;
};

// `storedAs`. A setting that is absent has the format's default.
struct TableFormat {
  enum class Kind { Text, Hive, Csv, Json, Parquet, Orc };

  Kind kind = Kind::Text;
  std::optional<std::string> delimiter;
  std::optional<bool> header;
  std::optional<std::string> nullAs;
  std::optional<std::string> collectionDelimiter;
  std::optional<std::string> mapKeyDelimiter;

  bool operator==(const TableFormat&) const = default;
};

struct TableLayout {
  std::vector<TableField> fields;     // empty: not known
  std::optional<TableFormat> format;  // absent: not known

  bool operator==(const TableLayout&) const = default;
};

}  // namespace drover
