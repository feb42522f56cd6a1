// Piggybank's CSVExcelStorage and CSVLoader.
#include "engine/storage/formats/formats.h"
#include "engine/storage/text/csv.h"
#include "engine/storage/text/delimited.h"
#include "engine/storage/text/field_scan.h"

namespace drover {
namespace {

struct Options {
  CsvDialect dialect;
  std::string_view lineEnd;
  std::string_view header;
};

Options parseOptions(const FormatCall& call) {
  const CsvDialect dialect{.delimiter = parseDelimiter(call.argument(0, ",")),
                           .quotesAnywhere = true,
                           .multiline = call.choice(1, {"NO_MULTILINE", "YES_MULTILINE"}) == "YES_MULTILINE"};
  if (dialect.delimiter == '"') throw call.mistake("cannot have a quote as its delimiter");
  return {dialect, call.choice(2, {"NOCHANGE", "UNIX", "WINDOWS"}) == "WINDOWS" ? "\r\n" : "\n",
          call.choice(
              3, {"DEFAULT", "READ_INPUT_HEADER", "SKIP_INPUT_HEADER", "WRITE_OUTPUT_HEADER", "SKIP_OUTPUT_HEADER"})};
}

void appendLine(std::span<const std::string_view> fields, const Options& options, ByteBuffer& out) {
  const size_t start = out.size();
  for (const auto& field : fields) {
    if (&field != fields.data()) out.append(options.dialect.delimiter);
    options.dialect.appendField(field, out);
  }
  if (options.lineEnd != "\n" && out.view().substr(start).contains('\n')) {  // inside a field
    const std::string line(out.view().substr(start));
    out.truncate(start);
    for (const char c : line) {
      if (c == '\n' && !out.view().ends_with('\r')) out.append('\r');
      out.append(c);
    }
  }
  out.append(options.lineEnd);
}

}  // namespace

Reading readCsv(const FormatCall& call) {
  const Options options = parseOptions(call);
  const Splitter splitter = [options](Block& block, FieldIndex& index) {
    if (!options.dialect.split(block, index)) throw unclosedQuote(block, index);
    if (block.startsFile && options.header == "SKIP_INPUT_HEADER") index.dropRows([](size_t row) { return row == 0; });
  };
  const Framing framing = options.dialect.framing();
  return {
      [&context = call.context, splitter, framing](std::vector<Path> files, const std::vector<ScanColumn>& columns) {
        return scanFields({std::move(files), framing}, {splitter, NullFields::None}, columns, context);
      }};
}

Writing writeCsv(const FormatCall& call) {
  const Options options = parseOptions(call);
  return {[&context = call.context, options](const StoreRequest& request) {
    const auto format = [options, isOpen = request.row.isOpen()](const Batch& batch, ByteBuffer& out, Arena& scratch) {
      if (isOpen || options.lineEnd != "\n") {
        return forEachPrintedRow(batch, isOpen, scratch, [&](auto fields) { appendLine(fields, options, out); });
      }
      Batch quoted = batch;
      for (Column& column : quoted.columns) column = options.dialect.quoteColumn(column, batch.rows, {}, scratch);
      printLines(quoted, options.dialect.delimiter, out, scratch);
    };
    ByteBuffer header;
    if (options.header == "WRITE_OUTPUT_HEADER" && !request.row.isOpen()) {
      std::vector<std::string_view> names;
      for (const Field& field : request.row.fields()) names.emplace_back(field.name);
      appendLine(names, options, header);
    }
    return writeParts(request, {format, outputCodec(request, context.settings), std::string(header.view())});
  }};
}

}  // namespace drover
