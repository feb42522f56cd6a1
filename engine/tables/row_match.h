// Which column of the rows that a job stores is which field of a table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/rows.h"
#include "engine/tables/catalog.h"
#include "engine/values/type.h"

namespace drover {

struct RowShape {
  Type row;                        // as the batches hold it
  std::vector<TableField> fields;  // the same as a table would declare it; none for an open tuple

  static RowShape of(const Type& row);
};

// For each partition field: the value that the statement gives it, or none if the rows do.
using StaticValues = std::vector<std::optional<std::string>>;

// All of this throws Fault::Definition errors without a span.
class RowMatch {
 public:
  // The rows have the table's fields in order, which are theirs if it declares none. They may have partition fields
  // too, and must have those without a static value.
  static RowMatch byPosition(const RowShape& shape, const Table& table, const StaticValues& statics);
  // HCatStorer's way, if the table has all of the rows' names: the fields that they lack are null.
  static std::optional<RowMatch> byName(const RowShape& shape, const Table& table, const StaticValues& statics);

  const std::vector<TableField>& fields() const { return fields_; }
  const Type& storedRow() const { return storedRow_; }  // the type of `Parts::stored`

  struct Parts {
    Batch stored;
    std::vector<std::optional<Column>> partition;  // for each partition field
  };
  // Throws a Fault::Data error for a row that contradicts a static value.
  void split(const Batch& batch, Parts& parts, Arena& arena) const;

 private:
  RowMatch(const RowShape& shape, const Table& table, StaticValues statics);
  void complete(const RowShape& shape);
  void checkStaticValue(size_t field, const Column& column, size_t rows) const;

  std::string table_;
  std::vector<TableField> fields_;
  std::vector<TableField> partitionFields_;
  StaticValues statics_;
  std::vector<std::optional<size_t>> storedColumns_;
  std::vector<std::optional<size_t>> partitionColumns_;
  std::optional<size_t> openWidth_;  // the rows are open tuples, to be cut into this many columns
  Type storedRow_;
};

// A value of a partition field as the text that names its partition.
std::string partitionText(Value value, const TableField& field);

}  // namespace drover
