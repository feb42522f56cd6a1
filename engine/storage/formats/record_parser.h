// For formats whose records hold typed values, and are read one at a time.
#pragma once

#include <vector>

#include "engine/storage/io/blocks.h"
#include "engine/storage/storage.h"

namespace drover {

class RecordParser : public BlockParser {
 public:
  // A value of a field that `row` declares must have that type.
  RecordParser(std::vector<ScanColumn> columns, const Type& row, const Zone& zone);

  bool read(Batch& batch, Arena& arena) final;

 protected:
  // Appends the fields of the block's next record, at least the first `fieldsNeeded()`. False at the block's end.
  virtual bool next(std::vector<Value>& fields, Arena& arena) = 0;

  size_t fieldsNeeded() const { return fieldsNeeded_; }
  const Zone& zone() const { return zone_; }

 private:
  std::vector<ScanColumn> columns_;
  std::vector<char> hasDeclaredType_;
  size_t fieldsNeeded_ = 0;
  Zone zone_;
  std::vector<Value> fields_;
};

}  // namespace drover
