#include "engine/storage/text/field_scan.h"

#include <fmt/format.h>

#include "engine/values/cast.h"
#include "engine/values/text.h"

namespace drover {
namespace {

class PigFieldParser : public FieldParser {
 public:
  PigFieldParser(const FieldFormat& format, const std::vector<ScanColumn>& columns, Context& context)
      : FieldParser(format.splitter, columns.size(), context), format_(format), columns_(columns) {}

  void start(Block block) override {
    if (format_.tag) {
      tag_ = format_.tag(block.origin->path);
      tag_.reserve(tag_.size() + Arena::kSlack);
    }
    FieldParser::start(block);
  }

 private:
  Column makeColumn(size_t index, Arena& arena) override {
    const ScanColumn& column = columns_[index];
    if (column.field == ScanColumn::kWholeRow) return wholeRows(column.type.member(), arena);
    if (!format_.tag) return cast(fields(column.field, format_.nulls, arena), column, arena);
    if (column.field > 0) return cast(fields(column.field - 1, format_.nulls, arena), column, arena);
    const Column tags = Column::repeat(Kind::Bytes, {Kind::Bytes, tag_}, rows_, arena);
    return cast({tags.texts(), tags.nulls, rows_}, column, arena);
  }

  Column wholeRows(const Type& member, Arena& arena) {
    const Column column = Column::uninitialised(Kind::Tuple, rows_, arena);
    const bool staysBytes = isByteArray(member.kind());
    ValueWriter writer(arena);
    const auto put = [&](std::string_view text) {
      if (FieldIndex::isNull(text, format_.nulls)) return writer.append(static_cast<char>(Kind::Null));
      if (staysBytes) return writer.put(Kind::Bytes, text);
      writer.put(castValue({Kind::Bytes, text}, member, context_.settings.zone, arena));
    };
    for (size_t row = 0; row < rows_; ++row) {
      if (format_.tag) put(tag_);
      const size_t width = index_.width(firstRow_ + row);
      for (size_t i = 0; i < width; ++i) put(index_.field(firstRow_ + row, i));
      column.set(row, writer.finish());
    }
    return column;
  }

  Column cast(const FieldTexts& fields, const ScanColumn& column, Arena& arena) {
    if (column.mapKey) narrowToMapKey(fields, *column.mapKey, column.type);
    Misfits misfits;
    const Column values = castFields(fields, column.type, context_.settings.zone, arena, misfits);
    noteMisfits(misfits, fields, column);
    return values;
  }

  void noteMisfits(const Misfits& misfits, const FieldTexts& fields, const ScanColumn& column) {
    if (misfits.count == 0) return;
    const std::string name = column.name.empty() ? fmt::format("${}", column.field) : column.name;
    const uint64_t line = index_.line(firstRow_ + misfits.firstRow);
    context_.noteNulls(fmt::format("field '{}' ({})", name, column.type.describe()), misfits.count,
                       {block_.origin->path, block_.origin->offset + line},
                       [origin = *block_.origin, line, text = quoteExcerpt(fields.texts[misfits.firstRow])] {
                         return fmt::format("{}: {}", origin.place(line), text);
                       });
  }

  FieldFormat format_;
  std::vector<ScanColumn> columns_;
  std::string tag_;
};

}  // namespace

void FieldParser::start(Block block) {
  block_ = block;
  splitter_(block_, index_);
  firstRow_ = rows_ = 0;
  isUtf8_.reset();
}

bool FieldParser::read(Batch& batch, Arena& arena) {
  firstRow_ += rows_;
  rows_ = std::min(index_.rows() - firstRow_, kBatchRows);
  if (rows_ == 0) return false;
  batch.rows = rows_;
  batch.columns.clear();
  for (size_t i = 0; i < columns_; ++i) batch.columns.push_back(makeColumn(i, arena));
  return true;
}

FieldTexts FieldParser::fields(size_t position, NullFields rule, Arena& arena) {
  const size_t rows = rows_;
  auto* texts = arena.allocate<std::string_view>(rows);
  auto* nulls = arena.allocate<bool>(rows);
  index_.gather(firstRow_, rows, position, rule, texts, nulls);
  return {texts, nulls, rows, isUtf8()};
}

bool FieldParser::isUtf8() {
  if (!isUtf8_) isUtf8_ = index_.isUtf8();
  return *isUtf8_;
}

std::unique_ptr<Source> scanFields(BlockInput input, FieldFormat format, const std::vector<ScanColumn>& columns,
                                   Context& context) {
  return scanBlocks(
      std::move(input),
      [format = std::move(format), columns, &context] {
        return std::make_unique<PigFieldParser>(format, columns, context);
      },
      context);
}

Splitter splitLines(char delimiter) {
  return [delimiter](Block& block, FieldIndex& index) {
    normalizeLineEnds(block);
    index.indexLines(block.data, block.size, delimiter);
  };
}

}  // namespace drover
