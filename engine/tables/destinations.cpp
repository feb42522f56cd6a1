#include "engine/tables/destinations.h"

#include <fmt/format.h>

#include <ranges>

#include "diagnostics/error.h"
#include "diagnostics/suggest.h"
#include "engine/storage/locations.h"
#include "engine/storage/table_formats.h"
#include "engine/storage/text/delimited.h"
#include "engine/tables/table_sink.h"
#include "engine/values/schema_text.h"
#include "system/ascii.h"

namespace drover {
namespace {

// How a table reads what this storer writes, if it can.
std::optional<TableFormat> formatOf(const StorageCall& call) {
  const std::string_view name = std::string_view(call.name).substr(call.name.rfind('.') + 1);
  const auto delimited = [&](TableFormat::Kind kind, char usual) {
    TableFormat format{kind};
    const char delimiter = call.arguments.empty() ? usual : parseDelimiter(call.arguments[0]);
    if (delimiter != usual) format.delimiter = std::string(1, delimiter);
    return format;
  };
  if (name == "PigStorage" || name == "PigStorageSchema") return delimited(TableFormat::Kind::Text, '\t');
  if (name == "JsonStorage") return TableFormat{TableFormat::Kind::Json};
  if (name == "OrcStorage") return TableFormat{TableFormat::Kind::Orc};
  if (name == "ParquetStorer") return TableFormat{TableFormat::Kind::Parquet};
  if (name != "CSVExcelStorage") return std::nullopt;
  TableFormat format = delimited(TableFormat::Kind::Csv, ',');
  format.header = call.arguments.size() > 3 && equalsIgnoringCase(call.arguments[3], "WRITE_OUTPUT_HEADER");
  return format;
}

// HCatStorer's first argument: "day=2024-01-31,country=de".
PartitionSpec parsePartitionSpec(std::string_view text) {
  PartitionSpec spec;
  for (const auto piece : std::views::split(trimmed(text), ',')) {
    const std::string_view pair(piece);
    const size_t equals = pair.find('=');
    if (equals == std::string_view::npos) {
      throw Error(Fault::Definition, fmt::format("'{}' names no partition", text), {},
                  "write HCatStorer('day=2024-01-31,country=de')");
    }
    spec.emplace_back(trimmed(pair.substr(0, equals)), trimmed(pair.substr(equals + 1)));
  }
  return spec;
}

// HCatStorer's second argument names the fields of the rows.
RowShape shapeForHCatStorer(const StorageCall& call, const Type& row) {
  RowShape shape = RowShape::of(row);
  if (call.arguments.size() > 2 && !trimmed(call.arguments[2]).empty() && !call.arguments[2].contains("Throw")) {
    throw Error(Fault::Definition, fmt::format("HCatStorer's option '{}' is not supported", call.arguments[2]), {},
                "a value that does not fit its field is always an error");
  }
  if (call.arguments.size() < 2 || trimmed(call.arguments[1]).empty() || row.isOpen()) return shape;
  const Type named = parseSchema(call.arguments[1]);
  if (named.fields().size() != shape.fields.size()) {
    throw Error(Fault::Definition, fmt::format("HCatStorer's schema has {} fields, but the rows have {}",
                                               named.fields().size(), shape.fields.size()));
  }
  for (size_t i = 0; i < shape.fields.size(); ++i) shape.fields[i].name = named.fields()[i].name;
  return shape;
}

}  // namespace

StaticValues staticValues(const Table& table, const PartitionSpec& spec) {
  StaticValues values(table.partitionFields.size());
  for (const auto& [name, value] : spec) {
    const auto field = findField(table.partitionFields, name);
    if (!field) {
      throw Error(Fault::Definition, fmt::format("table {} is not partitioned by '{}'", table.name, name), {},
                  didYouMean(name, fieldNames(table.partitionFields)));
    }
    values[*field] = value;
  }
  return values;
}

Destinations::Destinations(const JobSetup& setup, Context& context)
    : setup_(setup), context_(context), bound_(setup.outputs.size()) {
  for (const JobOutput& output : setup.outputs) reports_.push_back({.layout = output.declared});
}

std::shared_ptr<Destination> Destinations::bind(const StorageCall& call, std::shared_ptr<Storer> storer,
                                                const std::string& location, const Type& row) {
  if (isHCatStorer(call.name)) {
    const PartitionSpec spec = parsePartitionSpec(call.arguments.empty() ? "" : call.arguments[0]);
    return std::make_shared<Destination>(bindTable(location, spec, WriteMode::Append, shapeForHCatStorer(call, row)));
  }
  const auto index = outputAt(location);
  if (!index) return nullptr;
  return std::make_shared<Destination>(bindOutput(*index, RowShape::of(row), formatOf(call), std::move(storer)));
}

Destination Destinations::bindTable(std::string_view name, const PartitionSpec& spec, WriteMode mode,
                                    const RowShape& shape) {
  if (const auto index = outputNamed(name)) {
    const JobOutput& output = setup_.outputs[*index];
    const StaticValues values = staticValues(outputTable(*index), spec);
    for (size_t i = 0; i < values.size(); ++i) {
      if (!values[i] || *values[i] == output.partitionValues[i]) continue;
      throw Error(Fault::Definition,
                  fmt::format("this run computes the partition {}={}, not {}", output.partitionFields[i].name,
                              output.partitionValues[i], *values[i]));
    }
    return bindOutput(*index, shape, TableFormat{TableFormat::Kind::Parquet});
  }

  Table table = withFieldsOfFiles(requireTable(setup_.catalog, name), context_);
  if (!setup_.editor) {
    throw Error(Fault::Definition, fmt::format("table {} cannot be written from here", table.name), {},
                "a view writes its own table, and those that it lists under `outputs`");
  }
  setup_.editor->checkWritable(table);
  if (table.layout.fields.empty()) {
    throw Error(Fault::Definition, fmt::format("table {} declares no fields", table.name));
  }
  const StaticValues statics = staticValues(table, spec);
  auto match = RowMatch::byName(shape, table, statics);
  if (!match) match = RowMatch::byPosition(shape, table, statics);
  const auto start = [this, table, mode] { return setup_.editor->write(table, mode); };
  const auto open = [=, this](bool ordered) {
    return writeIntoTable(start(), table, statics, *match, ordered, context_);
  };
  return {.open = open, .table = table, .startWriting = start};
}

Destination Destinations::bindOutput(size_t index, const RowShape& shape, std::optional<TableFormat> format,
                                     std::shared_ptr<Storer> storer) {
  const JobOutput& output = setup_.outputs[index];
  if (bound_[index]) {
    throw Error(Fault::Definition, fmt::format("table {} is written twice", output.table), {},
                "join the rows with UNION, and store them once");
  }
  bound_[index] = true;

  const StaticValues statics(output.partitionValues.begin(), output.partitionValues.end());
  const RowMatch match = RowMatch::byPosition(shape, outputTable(index), statics);
  if (output.declared.format) storer.reset();
  TableLayout& layout = reports_[index].layout;
  layout = {match.fields(), output.declared.format ? output.declared.format : format};
  if (!storer && layout.fields.empty() && layout.format->kind != TableFormat::Kind::Text) {
    throw Error(Fault::Definition, fmt::format("the rows have no schema, which table {} needs", output.table), {},
                "declare the view's `fields`, or name the fields with AS");
  }
  const bool converts = storer && !output.declared.fields.empty();
  const Type storedRow = converts ? pigRowType(layout.fields) : match.storedRow();
  if (storer) storer->check(storedRow);

  const auto open = [=, this, &output](bool ordered) {
    OutputReport& report = reports_[index];
    std::filesystem::create_directories(output.folder);
    const StoreRequest request{output.folder, output.folder, storedRow, ordered};
    auto sink = storer ? storer->open(request) : writeTable(request, report.layout, context_);
    if (converts) sink = convertRows(std::move(sink), match.storedRow(), report.layout.fields);

    std::vector<bool> ignored;
    for (const TableField& field : report.layout.fields) ignored.push_back(field.isVolatile);
    sink = digestRows(std::move(sink), ordered, std::move(ignored), report.digest);
    return whenFinished(keepStoredFields(std::move(sink), match), [&report] { report.written = true; });
  };
  return {open, &output, &reports_[index]};
}

std::optional<size_t> Destinations::outputAt(const std::string& location) const {
  for (size_t i = 0; i < setup_.outputs.size(); ++i) {
    if (resolveLocation(location, context_.settings).lexically_normal() / "" == setup_.outputs[i].folder / "") return i;
  }
  return std::nullopt;
}

std::optional<size_t> Destinations::outputNamed(std::string_view table) const {
  for (size_t i = 0; i < setup_.outputs.size(); ++i) {
    if (canonicalTableName(setup_.outputs[i].table) == canonicalTableName(table)) return i;
  }
  return std::nullopt;
}

Table Destinations::outputTable(size_t index) const {
  const JobOutput& output = setup_.outputs[index];
  return {output.table, output.declared, output.partitionFields};
}

std::vector<TableLayout> Destinations::layouts() const {
  std::vector<TableLayout> layouts;
  for (const OutputReport& report : reports_) layouts.push_back(report.layout);
  return layouts;
}

}  // namespace drover
