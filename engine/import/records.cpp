#include "engine/import/records.h"

#include <algorithm>

#include "engine/storage/io/blocks.h"
#include "engine/storage/text/csv.h"
#include "engine/storage/text/utf8.h"
#include "system/ascii.h"

namespace drover::importing {
namespace {

// It gives no rows, but visits each block's as it gets them.
class Visitor : public BlockParser {
 public:
  Visitor(const Dialect& dialect, const std::function<bool(const Record&)>& visit, bool& done)
      : dialect_(dialect), visit_(visit), done_(done) {}

  bool read(Batch& /*batch*/, Arena& /*arena*/) override { return false; }

  void start(Block block) override {
    bool closed = true;
    if (dialect_.quotes == Dialect::Quotes::None) {
      normalizeLineEnds(block);
      index_.indexLines(block.data, block.size, dialect_.delimiter);
    } else {
      closed = CsvDialect{dialect_.delimiter, dialect_.quotes == Dialect::Quotes::Anywhere}.split(block, index_);
    }
    if (!closed) throw unclosedQuote(block, index_);
    const bool isText = index_.isUtf8();
    record_.origin = block.origin;
    for (size_t row = 0; row < index_.rows() && !done_; ++row) {
      fill(row);
      if (!isText) requireText();
      done_ = !visit_(record_);
    }
  }

 private:
  void fill(size_t row) {
    record_.line = index_.line(row);
    record_.padded = false;
    record_.cells.resize(index_.width(row));
    for (size_t i = 0; i < record_.cells.size(); ++i) {
      const std::string_view field = index_.field(row, i);
      const bool quoted = dialect_.quotes != Dialect::Quotes::None && FieldIndex::isQuoted(field);
      record_.cells[i] = {quoted && dialect_.quotes == Dialect::Quotes::AtStart ? field : trimmed(field), quoted};
      record_.padded |= record_.cells[i].text.size() != field.size();
    }
  }

  void requireText() const {
    if (std::ranges::all_of(record_.cells, isValidUtf8, &Record::Cell::text)) return;
    throw Error(Fault::Data, record_.place() + ": this is not UTF-8 text", {},
                "name the file's encoding, as in --encoding windows-1252 or --encoding utf-16");
  }

  Dialect dialect_;
  const std::function<bool(const Record&)>& visit_;
  bool& done_;
  FieldIndex index_;
  Record record_;
};

}  // namespace

bool Record::isBlank() const {
  return std::ranges::all_of(cells, [](const Cell& cell) { return trimmed(cell.text).empty(); });
}

std::string Record::place() const { return origin->place(line); }

void forEachRecord(const Path& file, const Dialect& dialect, Context& context,
                   const std::function<bool(const Record&)>& visit) {
  BlockInput input{{file}};
  if (dialect.quotes != Dialect::Quotes::None) {
    const CsvDialect csv{dialect.delimiter, dialect.quotes == Dialect::Quotes::Anywhere};
    input.framing = [csv](const Block& bytes) { return csv.wholeRecords(bytes.text()); };
  }
  bool done = false;
  const auto source =
      scanBlocks(std::move(input), [&] { return std::make_unique<Visitor>(dialect, visit, done); }, context);
  const auto reader = source->reader();
  Arena arena;
  Batch none;
  while (!done && reader->nextSplit()) {
    context.checkCancelled();
    reader->read(none, arena);
  }
}

}  // namespace drover::importing
