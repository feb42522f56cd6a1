#include "engine/storage/table_formats.h"

#include <fmt/format.h>

#include "diagnostics/error.h"
#include "engine/storage/binary/column_files.h"
#include "engine/storage/tables/text_tables.h"
#include "engine/storage/text/delimited.h"
#include "engine/storage/text/field_scan.h"

namespace drover {
namespace {

using FormatKind = TableFormat::Kind;

FormatKind formatOf(const TableLayout& layout) { return layout.format.value_or(TableFormat()).kind; }

const ColumnFormat* columnFormatOf(FormatKind format) {
  return format == FormatKind::Parquet ? &kParquetFormat : format == FormatKind::Orc ? &kOrcFormat : nullptr;
}

std::unique_ptr<Source> scanWithoutFields(const std::vector<Path>& files, const DelimitedLayout& layout,
                                          const std::vector<ScanColumn>& columns, Context& context) {
  const Splitter splitter = [layout, split = layout.splitter()](Block& block, FieldIndex& index) {
    split(block, index);
    if (block.startsFile && layout.header.value_or(false)) index.dropRows([](size_t row) { return row == 0; });
  };
  return scanFields({files, layout.csv ? layout.csv->framing() : Framing()}, {splitter}, columns, context);
}

}  // namespace

std::unique_ptr<Source> scanTable(const std::vector<Path>& files, const TableLayout& layout,
                                  const std::vector<ScanColumn>& columns, Context& context) {
  const FormatKind format = formatOf(layout);
  if (const ColumnFormat* columnar = columnFormatOf(format)) {
    const bool isUnknown = layout.fields.empty() && !files.empty();
    return scanColumnFiles(*columnar, files, isUnknown ? fieldsOfFile(files.front(), format, context) : layout.fields,
                           files.empty() ? std::vector<ScanColumn>() : columns, context);
  }
  if (layout.fields.empty()) {
    if (format == FormatKind::Json) return scanFields({files}, {splitLines('\n')}, columns, context);
    return scanWithoutFields(files, DelimitedLayout(layout), columns, context);
  }
  if (format == FormatKind::Json) return scanJsonTable(files, layout.fields, columns, context);
  return scanDelimitedTable(files, DelimitedLayout(layout), columns, context);
}

std::unique_ptr<Sink> writeTable(const StoreRequest& request, const TableLayout& layout, Context& context) {
  const FormatKind format = formatOf(layout);
  PartOptions parts{.codec = outputCodec(request, context.settings)};
  if (layout.fields.empty() && request.row.isOpen()) {
    if (format != FormatKind::Text) throw Error(Fault::Definition, "rows without a schema can only be stored as text");
    parts.format = delimitedFormat(request.row, DelimitedLayout(layout).delimiter);
    return writeParts(request, std::move(parts));
  }
  const std::vector<TableField> fields = layout.fields.empty() ? tableFields(request.row) : layout.fields;
  if (const auto* columnar = columnFormatOf(format)) return writeColumnFiles(*columnar, request, fields, "", context);
  if (format == FormatKind::Json) {
    parts.format = jsonTableFormat(fields);
  } else {
    const DelimitedLayout delimited({fields, layout.format});
    parts.format = delimitedTableFormat(delimited);
    parts.header = headerLine(delimited);
  }
  return fitRows(writeParts(request, std::move(parts)), request.row, fields, Timestamps::AsText);
}

std::unique_ptr<Sink> convertRows(std::unique_ptr<Sink> sink, const Type& row, const std::vector<TableField>& fields) {
  return fitRows(std::move(sink), row, fields, Timestamps::AsDateTime);
}

void checkConvertible(const Type& type, const TableField& field) {
  if (canFit(type, field.type)) return;
  throw Error(Fault::Definition,
              fmt::format("the field '{}' is declared as {}, but the rows have {} there", field.name, field.type.text(),
                          type.describe()),
              {}, "convert the value, or declare another type");
}

std::vector<TableField> fieldsOfFile(const Path& file, FormatKind format, Context& context) {
  return (format == FormatKind::Orc ? kOrcFormat : kParquetFormat).open(file, context)->fields();
}

}  // namespace drover
