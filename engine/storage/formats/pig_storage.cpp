// PigStorage and TextLoader.
#include <fmt/format.h>

#include <sstream>

#include "engine/storage/formats/formats.h"
#include "engine/storage/formats/schema_file.h"
#include "engine/storage/text/delimited.h"
#include "engine/storage/text/field_scan.h"
#include "system/ascii.h"

namespace drover {
namespace {

struct PigOptions {
  char delimiter = '\t';
  bool schema = false, noSchema = false, tagFile = false, tagPath = false, overwrite = false;
};

PigOptions parsePigOptions(const FormatCall& call) {
  PigOptions options{parseDelimiter(call.argument(0, "\t"))};
  std::istringstream words(call.argument(1));
  std::string previous;
  for (std::string word; words >> word; previous = word) {
    if (word.starts_with("--")) word.erase(0, 1);
    if (word == "-schema") {
      options.schema = true;
    } else if (word == "-noschema") {
      options.noSchema = true;
    } else if (word == "-tagFile" || word == "-tagsource") {
      options.tagFile = true;
    } else if (word == "-tagPath") {
      options.tagPath = true;
    } else if (previous == "-overwrite" && !word.starts_with('-')) {
      options.overwrite = equalsIgnoringCase(word, "true");
    } else if (word != "-overwrite") {
      throw call.mistake(fmt::format("does not know the option '{}'", word),
                         "the options are -schema, -noschema, -tagFile, -tagPath and -overwrite true");
    }
  }
  return options;
}

Splitter splitRecords(std::string recordEnd, std::optional<char> delimiter) {
  return [recordEnd = std::move(recordEnd), delimiter](Block& block, FieldIndex& index) {
    index.clear();
    size_t line = 0;
    for (std::string_view rest = block.text(); !rest.empty();) {
      std::string_view record = rest.substr(0, rest.find(recordEnd));
      const std::string_view withEnd = rest.substr(0, record.size() + recordEnd.size());
      for (size_t end = 0; delimiter && (end = record.find(*delimiter)) != record.npos; record.remove_prefix(end + 1)) {
        index.addField(record.substr(0, end));
      }
      index.addField(record);
      index.endRow(line);
      line += std::ranges::count(withEnd, '\n');
      rest.remove_prefix(withEnd.size());
    }
  };
}

// Records are lines, unless Hadoop's setting says otherwise.
std::unique_ptr<Source> scanRecords(std::vector<Path> files, std::optional<char> delimiter, FieldFormat format,
                                    const std::vector<ScanColumn>& columns, Context& context) {
  BlockInput input{std::move(files)};
  const Properties& properties = context.settings.properties;
  const auto recordEnd = properties.find("textinputformat.record.delimiter");
  if (recordEnd == properties.end() || recordEnd->second.empty()) {
    format.splitter = splitLines(delimiter.value_or('\n'));
  } else {
    input.framing = recordsEndingIn(recordEnd->second);
    format.splitter = splitRecords(recordEnd->second, delimiter);
  }
  return scanFields(std::move(input), std::move(format), columns, context);
}

}  // namespace

Reading readPigStorage(const FormatCall& call) {
  const PigOptions options = parsePigOptions(call);
  FieldFormat format;
  if (options.tagPath) format.tag = [](const Path& file) { return "file:" + file.native(); };
  if (options.tagFile) format.tag = [](const Path& file) { return file.filename().native(); };

  const auto rowType = [call, options] {
    const auto schema = options.noSchema ? std::nullopt : findSchemaFile(call.location, call.context);
    if (!schema) {
      if (!options.schema || options.noSchema || call.filesIfAny().empty()) return Type::openTuple(Kind::Bytes);
      throw call.mistake(fmt::format("has the option -schema, but there is no .pig_schema for '{}'", call.location));
    }
    std::vector<Field> fields = schema->fields();
    if (options.tagFile || options.tagPath) {
      fields.insert(fields.begin(), {options.tagFile ? "INPUT_FILE_NAME" : "INPUT_FILE_PATH", Kind::CharArray});
    }
    return Type::tuple(std::move(fields));
  };
  const auto scan = [&context = call.context, options, format](std::vector<Path> files,
                                                               const std::vector<ScanColumn>& columns) {
    return scanRecords(std::move(files), options.delimiter, format, columns, context);
  };
  return {scan, rowType};
}

Writing writePigStorage(const FormatCall& call) {
  const PigOptions options = parsePigOptions(call);
  const auto open = [&context = call.context, options](const StoreRequest& request) {
    PartOptions parts{delimitedFormat(request.row, options.delimiter), outputCodec(request, context.settings)};
    if (options.schema) parts.finished = [=] { writeSchemaFiles(request.folder, request.row, options.delimiter); };
    return writeParts(request, std::move(parts));
  };
  return {.open = open, .overwrites = options.overwrite};
}

Reading readTextLines(const FormatCall& call) {
  return {[&context = call.context](std::vector<Path> files, const std::vector<ScanColumn>& columns) {
    return scanRecords(std::move(files), std::nullopt, {.nulls = NullFields::None}, columns, context);
  }};
}

}  // namespace drover
