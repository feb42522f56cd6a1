// Delimited text in which fields can be quoted.
#pragma once

#include <cstddef>
#include <string_view>

#include "diagnostics/error.h"
#include "engine/storage/io/blocks.h"
#include "engine/storage/text/field_index.h"

namespace drover {

struct CsvDialect {
  char delimiter = ',';
  bool quotesAnywhere = false;  // as in Piggybank; otherwise only a quote that starts a field opens it
  bool multiline = true;        // otherwise the end of a line closes a quote

  size_t wholeRecords(std::string_view text) const;  // see Framing
  Framing framing() const;

  // False if the block ends inside quotes. The last row is then the one that opened them.
  bool split(Block& block, FieldIndex& index) const;

  // In quotes if it needs them, or if `alwaysQuoted`.
  void appendField(std::string_view text, ByteBuffer& out, bool alwaysQuoted = false) const;

  // The column, ready for printLines(). With `nullAs`, text that is empty or equals it is quoted too.
  Column quoteColumn(const Column& column, size_t rows, std::optional<std::string_view> nullAs, Arena& arena) const;
};

Error unclosedQuote(const Block& block, const FieldIndex& index);

}  // namespace drover
