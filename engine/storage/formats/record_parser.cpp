#include "engine/storage/formats/record_parser.h"

#include "engine/values/cast.h"

namespace drover {

RecordParser::RecordParser(std::vector<ScanColumn> columns, const Type& row, const Zone& zone)
    : columns_(std::move(columns)), zone_(zone) {
  for (const ScanColumn& column : columns_) {
    const bool isWhole = column.field == ScanColumn::kWholeRow;
    hasDeclaredType_.push_back(!isWhole && row.fieldType(column.field) == column.type);
    fieldsNeeded_ = std::max<size_t>(fieldsNeeded_, isWhole ? SIZE_MAX : column.field + 1);
  }
}

bool RecordParser::read(Batch& batch, Arena& arena) {
  batch.columns.clear();
  for (const auto& column : columns_)
    batch.columns.push_back(Column::uninitialised(column.type.kind(), kBatchRows, arena));
  ValueWriter wholeRow(arena);
  for (batch.rows = 0; batch.rows < kBatchRows; ++batch.rows) {
    fields_.clear();
    if (!next(fields_, arena)) break;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const ScanColumn& column = columns_[i];
      Value value;
      if (column.field == ScanColumn::kWholeRow) {
        for (const Value field : fields_) wholeRow.put(field);
        value = {Kind::Tuple, wholeRow.finish()};
      } else if (column.field < std::ssize(fields_)) {
        value = fields_[column.field];
      }
      if (!hasDeclaredType_[i]) value = castValue(value, column.type, zone_, arena);
      batch.columns[i].setValue(batch.rows, value, arena);
    }
  }
  return batch.rows > 0;
}

}  // namespace drover
