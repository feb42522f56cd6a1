#include "engine/storage/table_formats.h"

#include "diagnostics/error.h"
#include "engine/storage/text/delimited.h"
#include "engine/storage/text/field_scan.h"

namespace drover {
namespace {

[[noreturn]] void refuse() { throw Error(Fault::Definition, "only tables stored as text are supported"); }

char delimiterOf(const TableLayout& layout) {
  const TableFormat format = layout.format.value_or(TableFormat());
  if (format.kind != TableFormat::Kind::Text) refuse();
  return parseDelimiter(format.delimiter.value_or("\t"));
}

}  // namespace

std::unique_ptr<Source> scanTable(const std::vector<Path>& files, const TableLayout& layout,
                                  const std::vector<ScanColumn>& columns, Context& context) {
  return scanFields({files}, {splitLines(delimiterOf(layout))}, columns, context);
}

std::unique_ptr<Sink> writeTable(const StoreRequest& request, const TableLayout& layout, Context& context) {
  return writeParts(request, {delimitedFormat(request.row, delimiterOf(layout)), outputCodec(request, context.settings)});
}

std::unique_ptr<Sink> convertRows(std::unique_ptr<Sink> sink, const Type&, const std::vector<TableField>&) {
  return sink;
}

void checkConvertible(const Type&, const TableField&) {}

std::vector<TableField> fieldsOfFile(const Path&, TableFormat::Kind, Context&) { refuse(); }

}  // namespace drover
