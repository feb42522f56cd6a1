// Scans formats whose records are fields of text, converting only the columns that are asked for.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/storage/io/blocks.h"
#include "engine/storage/storage.h"
#include "engine/storage/text/field_casts.h"
#include "engine/storage/text/field_index.h"

namespace drover {

// Finds a block's fields. Each thread calls a copy of its own.
using Splitter = std::function<void(Block& block, FieldIndex& index)>;

// Goes through a block's rows, a batch at a time. Formats differ in how they make a column of them.
class FieldParser : public BlockParser {
 public:
  FieldParser(Splitter splitter, size_t columns, Context& context)
      : context_(context), splitter_(std::move(splitter)), columns_(columns) {}

  void start(Block block) override;
  bool read(Batch& batch, Arena& arena) final;

 protected:
  virtual Column makeColumn(size_t index, Arena& arena) = 0;

  FieldTexts fields(size_t position, NullFields rule, Arena& arena);

  Context& context_;
  Block block_;
  FieldIndex index_;
  size_t firstRow_ = 0, rows_ = 0;  // the batch

 private:
  bool isUtf8();

  Splitter splitter_;
  size_t columns_;
  std::optional<bool> isUtf8_;
};

struct FieldFormat {
  Splitter splitter;
  NullFields nulls = NullFields::Empty;
  std::function<std::string(const Path&)> tag;  // makes a further, first field from the file's name
};

// By Pig's rules: rows may be ragged, and what does not convert is null.
std::unique_ptr<Source> scanFields(BlockInput input, FieldFormat format, const std::vector<ScanColumn>& columns,
                                   Context& context);

// For lines with a delimiter between their fields. With '\n', each line is one field.
Splitter splitLines(char delimiter);

// Calls `visit` with each line of a block, and its number.
template <class Visit>
void forEachLine(Block& block, Visit visit) {
  normalizeLineEnds(block);
  size_t number = 0;
  for (std::string_view rest = block.text(); !rest.empty(); ++number) {
    const size_t end = rest.find('\n');
    visit(rest.substr(0, end), number);
    rest.remove_prefix(end + 1);
  }
}

}  // namespace drover
