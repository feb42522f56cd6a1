// Where the fields of a block's records lie. Every text format is brought into this form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/storage/io/byte_buffer.h"

namespace drover {

// Which of the fields that a row has are null.
enum class NullFields { None, Empty, EmptyUnlessQuoted };

// Fields follow each other in a text, each followed by one byte that is not part of it.
class FieldIndex {
 public:
  // Finds the fields of lines that all end in LF, with SIMD. The 64 bytes after them are overwritten.
  void indexLines(char* text, size_t size, char delimiter) { index(text, size, delimiter, false); }

  // The same for CSV, or false unless each pair of quotes encloses a whole field that has no quote or line end.
  bool indexQuotedLines(char* text, size_t size, char delimiter) { return index(text, size, delimiter, true); }

  // Or from copies: after `clear`, append each field to `copies()` and end it.
  void clear();
  ByteBuffer& copies() { return copies_; }
  void endField(bool quoted = false) {
    copies_.append(quoted ? kQuoted : '\n');
    if (fields_ + 2 > capacity_) [[unlikely]]
      reserve(2 * capacity_);
    starts_[++fields_] = copies_.size();
  }
  void addField(std::string_view text, bool quoted = false) {
    copies_.append(text);
    endField(quoted);
  }
  void endRow(size_t line);  // after at least one field

  void dropRows(const std::function<bool(size_t row)>& unwanted);  // at most once for a block

  size_t rows() const { return rows_; }
  size_t line(size_t row) const { return lines_.empty() ? row : lines_[row]; }  // counted from the block's start
  size_t width(size_t row) const { return rowEnds_[row] - rowStarts_[row]; }
  bool allRowsHaveWidth(size_t fields) const;
  std::string_view field(size_t row, size_t index) const { return fieldAt(rowStarts_[row] + index); }
  static bool isQuoted(std::string_view field) { return *(field.data() + field.size()) == kQuoted; }

  static bool isNull(std::string_view field, NullFields rule) {
    return field.empty() && rule != NullFields::None && (rule == NullFields::Empty || !isQuoted(field));
  }

  // For each of `count` rows from `first`, its field `index`, which is null where the row is too short.
  void gather(size_t first, size_t count, size_t index, NullFields rule, std::string_view* fields, bool* nulls) const;

  bool isUtf8() const;  // true only if every field is valid

 private:
  static constexpr char kQuoted = '"';

  void reserve(size_t fields);
  bool index(char* text, size_t size, char delimiter, bool hasQuotes);
  std::string_view fieldAt(size_t number) const {
    const uint32_t start = starts_[number], quotes = hasQuotes_ && text_[start] == kQuoted;
    return {text_ + start + quotes, starts_[number + 1] - start - 1 - 2 * quotes};
  }

  const char* text_ = nullptr;
  ByteBuffer copies_;
  bool isAscii_ = false;
  bool hasQuotes_ = false;       // which are still in the text
  bool cutsCharacters_ = false;  // the delimiter can be part of one
  size_t capacity_ = 0, fields_ = 0, rows_ = 0;
  size_t stride_ = 0;  // the width of every row, if they are known to be alike and to follow each other
  std::unique_ptr<uint32_t[]> starts_;     // of each field in the text, and of one more
  std::unique_ptr<uint32_t[]> rowStarts_;  // the number of each row's first field
  const uint32_t* rowEnds_ = nullptr;      // the next row's start, until rows are dropped
  std::vector<uint32_t> keptEnds_;
  std::vector<uint32_t> lines_;  // empty while rows are lines
};

}  // namespace drover
