#include "engine/storage/text/csv.h"

#include <algorithm>

#include "engine/storage/text/delimited.h"
#include "engine/storage/text/quote_bits.h"
#include "engine/storage/text/short_numbers.h"
#include "engine/values/byte_marks.h"

namespace drover {
namespace {

bool isLineEnd(char c) { return c == '\n' || c == '\r'; }

// Copies up to the first quote, line end or `delimiter`, of which there must be one.
inline void copyPlainText(const char*& from, char*& to, char delimiter) {
  for (;; from += 8, to += 8) {
    const uint64_t word = digits::load(from);
    std::memcpy(to, &word, 8);
    const uint64_t found = digits::firstByteEqual(word, '"') | digits::firstByteEqual(word, delimiter) |
                           digits::firstByteEqual(word, '\n') | digits::firstByteEqual(word, '\r');
    if (found == 0) continue;
    const size_t length = std::countr_zero(found) / 8;
    from += length;
    to += length;
    return;
  }
}

}  // namespace

size_t CsvDialect::wholeRecords(std::string_view text) const {
  if (text.ends_with('\r')) text.remove_suffix(1);  // it may be half of a CRLF
  if (!text.contains('"')) return text.find_last_of("\n\r") + 1;
  size_t whole = 0;
  uint64_t quotedBefore = 0, boundsBefore = ~uint64_t{0};
  for (size_t at = 0; at < text.size(); at += kMarkBlock) {
    const auto find = [&](signed char one, signed char other) {
      return markBlock(text, at, [=](Lane bytes) { return (bytes == one) | (bytes == other); });
    };
    const uint64_t lineEnds = find('\n', '\r'), separators = lineEnds | find(delimiter, delimiter);
    uint64_t quotes = find('"', '"'), quoted = quotedBits(quotes, quotedBefore);
    while (!quotesAnywhere) {  // a doubled quote closes and opens again
      const uint64_t stray = quotes & quoted & ~followingBits(separators | quotes, boundsBefore);
      if (stray == 0) break;
      quotes ^= stray & -stray;
      quoted = quotedBits(quotes, quotedBefore);
    }
    if (const uint64_t ends = lineEnds & ~quoted) whole = at + std::bit_width(ends);
    quotedBefore = quoted;
    boundsBefore = separators | quotes;
  }
  return whole;
}

Framing CsvDialect::framing() const {
  if (!multiline) return {};
  return [dialect = *this](const Block& bytes) { return dialect.wholeRecords(bytes.text()); };
}

bool CsvDialect::split(Block& block, FieldIndex& index) const {
  const bool hasQuotes = block.text().contains('"');
  if (!hasQuotes || quotesAnywhere) normalizeLineEnds(block);
  if (!hasQuotes) {
    index.indexLines(block.data, block.size, delimiter);
    return true;
  }
  if (!isLineEnd(block.text().back())) block.data[block.size++] = '\n';
  if (index.indexQuotedLines(block.data, block.size, delimiter)) {
    if (!block.text().contains('\r')) return true;
    normalizeLineEnds(block);  // none is inside quotes
    return index.indexQuotedLines(block.data, block.size, delimiter);
  }

  index.clear();
  ByteBuffer& copies = index.copies();
  const char* const end = block.data + block.size;
  size_t line = 0, rowLine = 0;
  bool inQuotes = false;
  for (const char* at = block.data; at != end;) {
    char* to = copies.reserve(end - at);
    const char* const fieldStart = at;
    bool quoted = false;
    char c = 0;
    for (inQuotes = false;;) {
      copyPlainText(at, to, inQuotes ? '"' : delimiter);
      c = *at++;
      if (c != '"') {
        if (!inQuotes || !multiline || at == end) break;
        line += c == '\n' || *at != '\n';
        *to++ = c;
      } else if (inQuotes && *at == '"') {
        *to++ = *at++;
      } else if (inQuotes || quotesAnywhere || at - 1 == fieldStart) {
        inQuotes = !inQuotes;
        quoted = true;
      } else {
        *to++ = c;
      }
    }
    copies.advanceTo(to);
    index.endField(quoted);
    if (!isLineEnd(c)) continue;
    at += c == '\r' && at != end && *at == '\n';
    index.endRow(std::exchange(rowLine, ++line));
  }
  return !inQuotes || !multiline;
}

void CsvDialect::appendField(std::string_view text, ByteBuffer& out, bool alwaysQuoted) const {
  char* const start = out.reserve(2 * text.size() + 2);
  char* to = start;
  bool needsQuotes = alwaysQuoted;
  for (const char c : text) {
    *to++ = c;
    needsQuotes |= (c == '"') | (c == delimiter) | (multiline & isLineEnd(c));
  }
  if (needsQuotes) {
    to = start;
    *to++ = '"';
    for (const char c : text) {
      *to++ = c;
      if (c == '"') *to++ = c;
    }
    *to++ = '"';
  }
  out.advanceTo(to);
}

Column CsvDialect::quoteColumn(const Column& column, size_t rows, std::optional<std::string_view> nullAs,
                               Arena& arena) const {
  const bool cutsNumbers = isWordCharacter(delimiter) || delimiter == '.' || delimiter == '-';
  if (!isHeldAsBytes(column.kind) && !cutsNumbers && nullAs.value_or("").empty()) return column;
  const auto isSpecial = [mark = static_cast<signed char>(delimiter)](Lane bytes) {
    return (bytes == mark) | (bytes == '"') | (bytes == '\n') | (bytes == '\r');
  };
  const std::string_view* printed = printColumn(column, rows, arena).texts();
  auto* texts = arena.allocate<std::string_view>(rows);
  ByteBuffer quoted;
  for (size_t row = 0; row < rows; ++row) {
    const std::string_view text = texts[row] = printed[row];
    const bool looksNull = nullAs && !column.nulls[row] && (text.empty() || text == *nullAs);
    if (!looksNull && text.size() <= kMarkBlock && markBlock(text, 0, isSpecial) == 0) continue;
    quoted.clear();
    appendField(text, quoted, looksNull);
    texts[row] = arena.copy(quoted.view());
  }
  return {Kind::Bytes, texts, column.nulls};
}

Error unclosedQuote(const Block& block, const FieldIndex& index) {
  return {Fault::Data, block.origin->place(index.line(index.rows() - 1)) + ": a quote is never closed"};
}

}  // namespace drover
