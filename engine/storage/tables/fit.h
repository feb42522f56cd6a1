// Converts values to a table's types. Unlike Pig's casts, it never makes a value null or cuts it down.
#pragma once

#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "engine/storage/storage.h"
#include "engine/storage/table_types.h"
#include "engine/storage/text/field_casts.h"

namespace drover {

// A type with the form in which its values are wanted.
struct FitTarget {
  const HiveType& type;
  Timestamps timestamps;

  FitTarget child(size_t index) const { return {type.children[index], timestamps}; }
};

// Nothing if it does not fit. Text is read, containers in Pig's notation; blank text is null except in a string.
std::optional<Value> fitValue(Value value, FitTarget target, Arena& arena);

// A column of the target's pigType(), or the first row that does not fit.
using FittedColumn = std::expected<Column, size_t>;
FittedColumn fitColumn(const Column& column, size_t rows, FitTarget target, Arena& arena);
FittedColumn fitFields(const FieldTexts& fields, FitTarget target, Arena& arena);

// `convert(row)` gives a value of the target, or nothing.
template <class Convert>
FittedColumn fitEach(size_t rows, FitTarget target, Arena& arena, Convert convert) {
  const Column column = Column::uninitialised(pigType(target.type, target.timestamps).kind(), rows, arena);
  for (size_t row = 0; row < rows; ++row) {
    const std::optional<Value> value = convert(row);
    if (!value) return std::unexpected(row);
    column.setValue(row, *value, arena);
  }
  return column;
}

bool canFit(const Type& from, const HiveType& to);  // whether any value can

std::string misfitMessage(std::string_view value, const TableField& field);

// Passes on rows of the type `row` as pigRowType(fields). A value that does not fit is a Fault::Data error.
// Without `timestamps`, each column has them in the form that is less work.
std::unique_ptr<Sink> fitRows(std::unique_ptr<Sink> sink, const Type& row, std::vector<TableField> fields,
                              std::optional<Timestamps> timestamps);

// What a scan wants of a table's field.
class WantedField {
 public:
  WantedField(ScanColumn column, TableField field);

  const TableField& field() const { return field_; }
  size_t position() const { return column_.field; }
  const std::optional<std::string>& mapKey() const { return column_.mapKey; }
  FitTarget target() const { return {field_.type, timestamps_}; }

  // From a column of target() to the one that was asked for.
  Column deliver(const Column& fitted, size_t rows, const Zone& zone, Arena& arena) const;
  // The same from the values of mapKey() alone.
  Column deliverValues(const Column& fitted, size_t rows, const Zone& zone, Arena& arena) const;

 private:
  ScanColumn column_;
  TableField field_;
  Timestamps timestamps_;
  Type held_;  // of the field, or of its map's values
};

// A column past the last field stands for a string that is always null.
std::vector<WantedField> wantedFields(const std::vector<ScanColumn>& columns, const std::vector<TableField>& fields);

}  // namespace drover
