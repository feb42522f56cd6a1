#include "engine/storage/text/delimited.h"

#include <fmt/format.h>

#include <charconv>

#include "diagnostics/error.h"
#include "engine/values/byte_marks.h"
#include "engine/values/print.h"

namespace drover {
namespace {

constexpr size_t kShortText = 32;

// A copy of fixed size is several times as fast as one of the right size. What it reads too much is harmless as long
// as it lies on the same page of memory.
[[gnu::no_sanitize_address]] inline char* copyText(char* out, std::string_view text) {
  constexpr uintptr_t kPage = 4096;
  if (text.size() - 1 < kShortText && reinterpret_cast<uintptr_t>(text.data()) % kPage <= kPage - kShortText) {
    __builtin_memcpy(out, text.data(), kShortText);
  } else if (!text.empty()) {
    std::memcpy(out, text.data(), text.size());
  }
  return out + text.size();
}

bool printsAsItIsHeld(Kind kind) { return kind >= Kind::BigInteger && kind <= Kind::Bytes; }

void formatTuples(const Batch& batch, char delimiter, ByteBuffer& out, Arena& scratch) {
  TextBuilder printed(scratch);
  for (const std::string_view tuple : std::span(batch.columns[0].texts(), batch.rows)) {
    for (const Value field : Members(tuple)) {
      std::string_view text = field.bytes();
      if (!printsAsItIsHeld(field.kind())) {
        printed.truncate(0);
        print(field, printed);
        text = printed.view();
      }
      char* end = copyText(out.reserve(text.size() + 1), text);
      *end = delimiter;
      out.advanceTo(end + 1);
    }
    if (!tuple.empty()) out.truncate(out.size() - 1);
    out.append('\n');
  }
}

}  // namespace

char parseDelimiter(std::string_view spelling) {
  if (spelling.size() == 1) return spelling[0];
  if (spelling == "\\t") return '\t';
  if (spelling.starts_with("\\x") || spelling.starts_with("\\u")) {
    uint8_t code = 0;
    const char* end = spelling.data() + spelling.size();
    const auto parsed = std::from_chars(spelling.data() + 2, end, code, spelling[1] == 'x' ? 16 : 10);
    if (parsed.ec == std::errc() && parsed.ptr == end) return static_cast<char>(code);
  }
  // Pig takes a character of Latin-1, such as the thorn, as its one byte.
  if (spelling.size() == 2 && (spelling[0] == '\xc2' || spelling[0] == '\xc3')) {
    return static_cast<char>(spelling[0] << 6 | (spelling[1] & 0x3f));
  }
  throw Error(Fault::Definition, fmt::format("the delimiter '{}' is not a single one-byte character", spelling), {},
              "for a longer one, load whole lines with TextLoader and cut them with STRSPLIT");
}

void printLines(const Batch& batch, char delimiter, ByteBuffer& out, Arena& scratch) {
  const size_t rows = batch.rows;
  const std::span<Column> columns(scratch.allocate<Column>(batch.columns.size()), batch.columns.size());
  size_t room = rows * (columns.size() + 1);
  for (size_t i = 0; i < columns.size(); ++i) {
    const Kind kind = batch.columns[i].kind;
    if (kind >= Kind::Int && kind <= Kind::Double) {
      columns[i] = batch.columns[i];
      room += rows * kLongestNumber;
      continue;
    }
    columns[i] = printColumn(batch.columns[i], rows, scratch);
    for (const auto& text : std::span(columns[i].texts(), rows)) room += text.size();
  }

  char* at = out.reserve(room);
  for (size_t row = 0; row < rows; ++row) {
    for (const Column& column : columns) {
      if (column.kind == Kind::Bytes) {
        at = copyText(at, column.texts()[row]);
      } else if (!column.nulls[row]) {
        at = column.kind == Kind::Long     ? printNumber(at, column.as<int64_t>()[row])
             : column.kind == Kind::Int    ? printNumber(at, int64_t{column.as<int32_t>()[row]})
             : column.kind == Kind::Double ? printNumber(at, column.as<double>()[row])
                                           : printNumber(at, column.as<float>()[row]);
      }
      *at++ = delimiter;
    }
    at += columns.empty();
    at[-1] = '\n';
  }
  out.advanceTo(at);
}

size_t countSeparators(std::string_view text, char delimiter) {
  const auto isSeparator = [mark = static_cast<signed char>(delimiter)](Lane bytes) {
    return (bytes == mark) | (bytes == '\n') | (bytes == '\r');
  };
  constexpr size_t kLane = sizeof(Lane), kRun = 127 * kLane;  // as many as a byte can count
  size_t count = 0, at = 0;
  for (; at + kRun <= text.size(); at += kRun) {
    Lane counts{};
    for (size_t i = 0; i < kRun; i += kLane) counts -= isSeparator(loadUnaligned<Lane>(text.data() + at + i));
    for (size_t i = 0; i < kLane; ++i) count += counts[i];
  }
  for (; at < text.size(); at += kMarkBlock) count += std::popcount(markBlock(text, at, isSeparator));
  return count;
}

RowFormat delimitedFormat(const Type& row, char delimiter) {
  return [format = row.isOpen() ? formatTuples : printLines, delimiter](
             const Batch& batch, ByteBuffer& out, Arena& scratch) { format(batch, delimiter, out, scratch); };
}

Column printColumn(const Column& column, size_t rows, Arena& arena) {
  if (printsAsItIsHeld(column.kind)) return {Kind::Bytes, column.data, column.nulls};
  auto* texts = arena.allocate<std::string_view>(rows);
  TextBuilder text(arena);
  for (size_t row = 0; row < rows; ++row) {
    print(column.value(row), text);
    texts[row] = text.finish();
  }
  return {Kind::Bytes, texts, column.nulls};
}

void forEachPrintedRow(const Batch& batch, bool isOpen, Arena& arena,
                       const std::function<void(std::span<const std::string_view>)>& visit) {
  std::vector<Column> printed;
  if (!isOpen) {
    for (const Column& column : batch.columns) printed.push_back(printColumn(column, batch.rows, arena));
  }
  std::vector<std::string_view> fields;
  TextBuilder text(arena);
  for (size_t row = 0; row < batch.rows; ++row) {
    fields.clear();
    for (const Column& column : printed) fields.push_back(column.texts()[row]);
    for (const Value field : Members(isOpen ? batch.columns[0].texts()[row] : std::string_view())) {
      print(field, text);
      fields.push_back(text.finish());
    }
    visit(fields);
  }
}

}  // namespace drover
