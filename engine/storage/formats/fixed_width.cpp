// Piggybank's FixedWidthLoader and FixedWidthStorer.
#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "engine/storage/formats/formats.h"
#include "engine/storage/locations.h"
#include "engine/storage/text/delimited.h"
#include "engine/storage/text/field_scan.h"
#include "engine/values/big_number.h"
#include "engine/values/schema_text.h"
#include "engine/values/text.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr size_t kToTheEnd = std::string_view::npos;
constexpr size_t kWidestLine = 1 << 20;

// In characters, from 0.
struct Range {
  size_t begin, end;
  size_t width() const { return end - begin; }
};

// "-3, 4-9, 11, 12-", counted from 1.
std::vector<Range> parseRanges(const FormatCall& call) {
  std::vector<Range> ranges;
  for (const auto& part : splitLocations(call.argument(0))) {
    const std::string_view text = trimmed(part);
    if (text.empty()) continue;
    const auto number = [&](std::string_view digits, size_t otherwise) {
      digits = trimmed(digits);
      if (digits.empty()) return otherwise;
      size_t value = 0;
      return std::from_chars(digits.begin(), digits.end(), value).ptr == digits.end() && value <= kWidestLine ? value
                                                                                                              : 0;
    };
    const size_t dash = text.find('-');
    const size_t first = number(text.substr(0, dash), 1);
    const size_t last = dash == text.npos ? first : number(text.substr(dash + 1), kToTheEnd);
    if (first == 0 || last < first) {
      throw call.mistake(fmt::format("does not understand the columns '{}'", text),
                         fmt::format("write ranges such as '1-5, 7, 9-', between 1 and {}", kWidestLine));
    }
    ranges.push_back({first - 1, last});
  }
  if (ranges.empty()) throw call.mistake("needs at least one range of columns");
  return ranges;
}

// The bytes of the first `characters`.
size_t offsetOf(std::string_view text, size_t characters) {
  size_t at = 0;
  for (; at < text.size() && characters > 0; --characters) {
    do ++at;
    while (at < text.size() && isContinuationByte(text[at]));
  }
  return at;
}

std::string_view cut(std::string_view line, bool ascii, Range range) {
  line.remove_prefix(ascii ? std::min(range.begin, line.size()) : offsetOf(line, range.begin));
  return trimBlanks(line.substr(0, ascii ? range.width() : offsetOf(line, range.width())));
}

// A float or double with as many decimals as there is room for, if its whole part fits.
std::string shortened(std::string_view printed, size_t width) {
  const auto number = Decimal::parse(printed);
  if (!number) return {};
  const auto whole = static_cast<int64_t>(number->rounded(0, Rounding::Down).plainText().size());
  for (int64_t places = std::max<int64_t>(static_cast<int64_t>(width) - whole - 1, 0); places >= 0; --places) {
    if (std::string text = number->rounded(places, Rounding::HalfUp).plainText(); text.size() <= width) return text;
  }
  return {};
}

// Aligned to the right, after the gap before its range.
void appendField(std::string_view text, size_t from, Range range, ByteBuffer& out) {
  const size_t spaces = range.end - from - utf16Length(text);
  std::memset(out.reserve(spaces), ' ', spaces);
  out.advance(spaces);
  out.append(text);
}

RowFormat fixedWidthFormat(const std::vector<Range>& ranges, const Type& row, Context& context) {
  return [ranges, row, &context](const Batch& batch, ByteBuffer& out, Arena& scratch) {
    forEachPrintedRow(batch, false, scratch, [&](std::span<const std::string_view> fields) {
      for (size_t i = 0; i < ranges.size(); ++i) {
        std::string shorter;
        std::string_view text = fields[i];
        if (utf16Length(text) > ranges[i].width()) {
          const Kind kind = batch.columns[i].kind;
          if (kind == Kind::Float || kind == Kind::Double) shorter = shortened(text, ranges[i].width());
          if (shorter.empty()) {
            context.noteNulls(fmt::format("field '{}' ({} characters wide)", row.fields()[i].name, ranges[i].width()),
                              1, {}, [excerpt = quoteExcerpt(text)] { return excerpt; });
          }
          text = shorter;
        }
        appendField(text, i == 0 ? 0 : ranges[i - 1].end, ranges[i], out);
      }
      out.append('\n');
    });
  };
}

}  // namespace

Reading readFixedWidth(const FormatCall& call) {
  const std::vector<Range> ranges = parseRanges(call);
  const bool skipsHeader = equalsIgnoringCase(call.argument(1), "SKIP_HEADER");
  std::vector<Field> fields(ranges.size());
  for (size_t i = 0; i < fields.size(); ++i) fields[i].name = fmt::format("f{}", i);
  if (call.arguments.size() > 2) fields = parseSchema(call.argument(2)).fields();
  if (fields.size() > ranges.size()) {
    throw call.mistake(fmt::format("has {} fields, but {} ranges of columns", fields.size(), ranges.size()));
  }
  for (Field& field : fields) {
    if (field.type.kind() == Kind::Any) field.type = Kind::Bytes;
  }

  const Splitter splitter = [ranges, skipsHeader](Block& block, FieldIndex& index) {
    index.clear();
    forEachLine(block, [&](std::string_view line, size_t number) {
      if (skipsHeader && block.startsFile && number == 0) return;
      const bool ascii = isAscii(line);
      for (const Range range : ranges) index.addField(cut(line, ascii, range));
      index.endRow(number);
    });
  };
  const auto scan = [&context = call.context, splitter](std::vector<Path> files,
                                                        const std::vector<ScanColumn>& columns) {
    return scanFields({std::move(files)}, {splitter}, columns, context);
  };
  return {scan, [row = Type::tuple(std::move(fields))] { return row; }};
}

Writing writeFixedWidth(const FormatCall& call) {
  const std::vector<Range> ranges = parseRanges(call);
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (ranges[i].end == kToTheEnd || (i > 0 && ranges[i].begin < ranges[i - 1].end)) {
      throw call.mistake("needs ranges of columns that have an end, and follow each other");
    }
  }
  const auto check = [call, count = ranges.size()](const Type& row) {
    call.requireSchema(row);
    if (row.fields().size() >= count) return;
    throw call.mistake(fmt::format("has {} ranges of columns, but the relation {} fields", count, row.fields().size()));
  };
  const auto open = [call, ranges](const StoreRequest& request) {
    ByteBuffer header;
    if (equalsIgnoringCase(call.argument(1), "WRITE_HEADER")) {
      for (size_t i = 0; i < ranges.size(); ++i) {
        const std::string_view name = request.row.fields()[i].name;
        appendField(name.substr(0, ranges[i].width()), i == 0 ? 0 : ranges[i - 1].end, ranges[i], header);
      }
      header.append('\n');
    }
    return writeParts(request, {fixedWidthFormat(ranges, request.row, call.context),
                                outputCodec(request, call.context.settings), std::string(header.view())});
  };
  return {open, check};
}

}  // namespace drover
