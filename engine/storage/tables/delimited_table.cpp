// The settings of tables stored as text, hive or csv, and how they are written.
#include <fmt/format.h>

#include "engine/storage/tables/text_tables.h"
#include "engine/storage/text/delimited.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

using Format = TableFormat::Kind;

char delimiterOr(const std::optional<std::string>& given, char otherwise) {
  if (!given) return otherwise;
  if (given->size() == 1 && *given != "\n" && *given != "\r" && *given != "\"") return given->front();
  throw Error(Fault::Definition, fmt::format("a table cannot have the delimiter {:?}", *given), {},
              "it must be one ASCII character, and no quote or line end");
}

Error holdsDelimiter(std::string_view text, const TableField& field) {
  return {Fault::Data,
          fmt::format("the field '{}' holds a delimiter or a line end, in {}", field.name, quoteExcerpt(text)),
          {},
          "this format has no quoting: store the table as csv, json, parquet or orc"};
}

Column printNested(const Column& column, size_t rows, const TableField& field, const DelimitedLayout& layout,
                   Arena& arena) {
  auto* texts = arena.allocate<std::string_view>(rows);
  TextBuilder text(arena);
  ByteBuffer json;
  for (size_t row = 0; row < rows; ++row) {
    json.clear();
    if (!column.nulls[row] && !layout.nesting) {
      appendAsJson(column.value(row), field.type, json, arena);
      text.append(json.view());
    } else if (!column.nulls[row] && !layout.nesting->print(column.value(row), field.type, text)) {
      throw holdsDelimiter(text.view(), field);
    }
    texts[row] = text.finish();
  }
  return {Kind::Bytes, texts, column.nulls};
}

// Whether Pig's notation, which has no quoting, gives the value back. `ends` are the marks that would end it too soon.
bool survivesPigNotation(Value value, std::string_view ends, bool isInMap) {
  if (value.kind() == Kind::CharArray || value.kind() == Kind::Bytes) {
    return value.bytes().find_first_of(ends) == std::string_view::npos &&
           (!isInMap || value.bytes().find_first_of("()[]{}") == std::string_view::npos);
  }
  if (!isContainer(value.kind())) return true;
  const bool isMap = value.kind() == Kind::Map;
  for (Members members = value.members(); !members.empty();) {
    if (isMap) {
      const Value key = members.next();
      if (key.bytes().empty() || !survivesPigNotation(key, "#]", isInMap)) return false;
    }
    const Value member = members.next();
    if (!survivesPigNotation(member, isMap || !members.empty() ? "," : ")", isMap || isInMap)) return false;
  }
  return true;
}

Column spell(Column column, size_t rows, const TableField& field, const DelimitedLayout& layout, Arena& arena) {
  if (layout.spellsAsHive(field.type) || (layout.csv && isContainer(column.kind))) {
    column = printNested(column, rows, field, layout, arena);
  }
  for (size_t row = 0; isContainer(column.kind) && row < rows; ++row) {
    if (!survivesPigNotation(column.value(row), "", false)) throw holdsDelimiter(toText(column.value(row)), field);
  }
  if (layout.csv) column = layout.csv->quoteColumn(column, rows, layout.nullAs, arena);
  if (layout.nullAs.empty() || !std::memchr(column.nulls, 1, rows)) return column;
  const std::string_view* printed = printColumn(column, rows, arena).texts();
  auto* texts = arena.allocate<std::string_view>(rows);
  for (size_t row = 0; row < rows; ++row) texts[row] = column.nulls[row] ? layout.nullAs : printed[row];
  return {Kind::Bytes, texts, column.nulls};
}

[[noreturn]] void refuseDelimiter(const Batch& batch, const DelimitedLayout& layout, Arena& arena) {
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    for (const auto text : std::span(printColumn(batch.columns[i], batch.rows, arena).texts(), batch.rows)) {
      if (countSeparators(text, layout.delimiter) > 0) throw holdsDelimiter(text, layout.fields[i]);
    }
  }
  throw Error(Fault::Internal, "a table's rows were printed with too many fields");
}

}  // namespace

DelimitedLayout::DelimitedLayout(const TableLayout& layout) : fields(layout.fields) {
  const TableFormat format = layout.format.value_or(TableFormat());
  kind = format.kind;
  delimiter = delimiterOr(format.delimiter, kind == Format::Csv ? ',' : kind == Format::Hive ? '\1' : '\t');
  header = format.header;
  nullAs = format.nullAs.value_or(kind == Format::Hive ? "\\N" : "");
  if (kind == Format::Csv) csv = {delimiter};
  if (kind != Format::Hive && !format.collectionDelimiter && !format.mapKeyDelimiter) return;
  nesting.emplace(delimiterOr(format.collectionDelimiter, '\2'), delimiterOr(format.mapKeyDelimiter, '\3'), nullAs);
  for (const TableField& field : fields) nesting->check(field);
}

Splitter DelimitedLayout::splitter() const {
  if (!csv) return splitLines(delimiter);
  return [dialect = *csv](Block& block, FieldIndex& index) {
    if (!dialect.split(block, index)) throw unclosedQuote(block, index);
  };
}

bool DelimitedLayout::spellsAsHive(const HiveType& type) const {
  return nesting && (!type.children.empty() || type.kind == HiveType::Kind::Binary);
}

RowFormat delimitedTableFormat(const DelimitedLayout& layout) {
  return [layout](const Batch& batch, ByteBuffer& out, Arena& scratch) {
    Batch spelled = batch;
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      spelled.columns[i] = spell(batch.columns[i], batch.rows, layout.fields[i], layout, scratch);
    }
    const size_t start = out.size();
    printLines(spelled, layout.delimiter, out, scratch);
    if (layout.csv ||
        countSeparators(out.view().substr(start), layout.delimiter) == batch.rows * batch.columns.size()) {
      return;
    }
    refuseDelimiter(spelled, layout, scratch);
  };
}

std::string headerLine(const DelimitedLayout& layout) {
  if (!layout.header.value_or(false)) return {};
  ByteBuffer line;
  for (const TableField& field : layout.fields) {
    layout.csv ? layout.csv->appendField(field.name, line) : line.append(field.name);
    line.append(&field == &layout.fields.back() ? '\n' : layout.delimiter);
  }
  return std::string(line.view());
}

}  // namespace drover
