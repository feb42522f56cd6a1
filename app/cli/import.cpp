#include "app/cli/import.h"

#include <fmt/format.h>

#include "app/cli/project_job.h"
#include "app/cli/row_printer.h"
#include "app/cli/terminal.h"
#include "engine/import/import.h"

namespace drover {
namespace {

// At the commas that are outside a type such as decimal(10,2).
std::vector<std::string> splitColumns(std::string_view list) {
  std::vector<std::string> columns(1);
  int depth = 0;
  for (const char c : list) {
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    c == ',' && depth == 0 ? static_cast<void>(columns.emplace_back()) : columns.back().push_back(c);
  }
  return columns;
}

// Which of two flags is given, if any.
std::optional<bool> isFirstOf(const Arguments& arguments, std::string_view first, std::string_view second) {
  if (arguments.has(first) && arguments.has(second)) {
    throw Error(Fault::Definition, fmt::format("give {} or {}, not both", first, second));
  }
  return arguments.has(first) || arguments.has(second) ? std::optional(arguments.has(first)) : std::nullopt;
}

ImportOptions optionsOf(const Arguments& arguments) {
  ImportOptions options{.file = arguments.directory / arguments.get("file").value_or(""),
                        .encoding = arguments.get("--encoding").value_or(""),
                        .delimiter = arguments.get("--delimiter"),
                        .header = isFirstOf(arguments, "--header", "--no-header"),
                        .replaces = arguments.has("--replace")};
  if (const auto columns = arguments.get("--columns")) options.columns = splitColumns(*columns);
  if (const auto comma = isFirstOf(arguments, "--decimal-comma", "--decimal-point"))
    options.decimalMark = *comma ? ',' : '.';
  if (const auto day = isFirstOf(arguments, "--day-first", "--month-first")) {
    options.dateOrder = *day ? DateOrder::DayFirst : DateOrder::MonthFirst;
  }
  return options;
}

// The first rows, under the fields' names and types.
void show(const ImportPreview& preview, Terminal& terminal) {
  std::vector<TableField> columns = preview.layout.fields;
  for (TableField& column : columns) column.name += ":" + column.type.text();
  std::string text;
  const auto printer = makeRowPrinter([&](std::string_view more) { text += more; }, true);
  printer->begin(columns);
  for (const auto& row : preview.rows) printer->row(std::vector<Cell>(row.begin(), row.end()));
  printer->end();
  text.resize(text.rfind('\n', text.size() - 2) + 1);  // without the printer's count of rows
  if (preview.rowCount > preview.rows.size())
    text += fmt::format("(the first {} of {} rows)\n", preview.rows.size(), preview.rowCount);
  terminal.write(text);
  for (const std::string& note : preview.notes) terminal.complain(fmt::format("note: {}\n", note));
}

int runImport(const Arguments& arguments) {
  const ImportOptions options = optionsOf(arguments);
  const auto table = arguments.get("--as");
  const bool onlyShows = arguments.has("--preview");
  if (!table && !onlyShows) throw Error(Fault::Definition, "the table needs a name", {}, "add --as db.table");
  if (!onlyShows) requireProjectRoot(arguments.directory);
  Terminal terminal;
  JobSetup setup{.observer = terminal.observer()};
  const auto tables = joinProject(arguments, setup);
  Context context(setup.settings, setup.observer);
  if (onlyShows) {
    show(previewImport(options, context), terminal);
    return 0;
  }
  if (const View* old = tables->project().findTable(*table); old && !options.replaces) {
    throw Error(Fault::Definition, fmt::format("table {} exists already, in {}", old->table, old->file->source->name),
                {}, "add --replace, or choose another name");
  }
  const ImportPreview preview =
      importFile(options, *table, arguments.get("--description").value_or(""), *tables, context);
  show(preview, terminal);
  const View& view = *tables->project().findTable(*table);
  terminal.complain(fmt::format("imported {} row{} as {}, declared in {}\n", preview.rowCount,
                                preview.rowCount == 1 ? "" : "s", view.table, view.file->source->name));
  return 0;
}

}  // namespace

Command importCommand() {
  return {
      .name = "import",
      .summary = "Copy a data file into the project, and declare a table over it",
      .examples =
          "  drover import trucks.csv --as raw.trucks\n"
          "  drover import tickets.txt --as tickets --columns id,day:date,plate",
      .options = {{.names = "file",
                   .value = "FILE",
                   .help = "CSV, TSV, JSON lines, Parquet or ORC, compressed or not",
                   .required = true},
                  {"--as", "DB.TABLE", "The table's name"},
                  {"--columns", "A,B:TYPE,..", "The columns' names, each with its type if that is not to be found out"},
                  {"--description", "TEXT", "What the table holds"},
                  {"--replace", "", "Replace a table of this name"},
                  {"--preview", "", "Only show how the file is read"},
                  {"--delimiter", "CHAR", "What separates the fields: a character, `tab` or `\\001`"},
                  {"--header", "", "The file names its columns"},
                  {"--no-header", "", "The first row is data"},
                  {"--decimal-comma", "", "1,234 is a little more than one"},
                  {"--decimal-point", "", "1.234 is a little more than one"},
                  {"--day-first", "", "01/02/2024 is in February"},
                  {"--month-first", "", "01/02/2024 is in January"},
                  {"--encoding", "NAME", "Of a file that is not in UTF-8, such as windows-1252 or utf-16"}},
      .run = runImport};
}

}  // namespace drover
