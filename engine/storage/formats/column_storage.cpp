// OrcStorage, ParquetLoader and ParquetStorer.
#include <fmt/format.h>

#include <sstream>

#include "engine/storage/binary/column_files.h"
#include "engine/storage/formats/formats.h"
#include "engine/storage/table_types.h"
#include "engine/values/schema_text.h"
#include "system/ascii.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;

// As hiveType(), but a bytearray stays binary. With `namesLoneField`, a bag is always an array of structs.
HiveType storedType(const Type& type, bool namesLoneField) {
  if (isByteArray(type.kind())) return {Hive::Binary};
  HiveType stored = hiveType(type);
  if (stored.kind == Hive::Map) stored.children[1] = storedType(type.member(), namesLoneField);
  if (stored.kind == Hive::Array) {
    const bool isWrapped = namesLoneField || stored.children[0].kind == Hive::Struct;
    stored.children[0] = storedType(isWrapped ? type.member() : type.member().fieldType(0), namesLoneField);
  }
  for (size_t i = 0; i < stored.names.size(); ++i) stored.children[i] = storedType(type.fieldType(i), namesLoneField);
  return stored;
}

std::vector<TableField> storedFields(const Type& row, bool namesLoneField) {
  std::vector<TableField> fields = tableFields(row);
  for (size_t i = 0; i < fields.size(); ++i) fields[i].type = storedType(row.fieldType(i), namesLoneField);
  return fields;
}

// The first file declares the fields.
Reading readColumns(const FormatCall& call, const ColumnFormat& format, const std::optional<Type>& requested) {
  const auto fieldsOf = [&format, &context = call.context, requested](const std::vector<Path>& files) {
    if (requested) return storedFields(*requested, false);
    return files.empty() ? std::vector<TableField>() : format.open(files.front(), context)->fields();
  };
  const auto rowType = [call, fieldsOf, requested] {
    if (requested) return *requested;
    const auto fields = fieldsOf(call.filesIfAny());
    return fields.empty() ? Type(Kind::Tuple) : pigRowType(fields);
  };
  const auto scan = [&format, &context = call.context, fieldsOf](const std::vector<Path>& files,
                                                                 const std::vector<ScanColumn>& columns) {
    return scanColumnFiles(format, files, fieldsOf(files), files.empty() ? std::vector<ScanColumn>() : columns,
                           context);
  };
  return {scan, rowType};
}

void checkNames(const FormatCall& call, const Type& row) {
  call.requireSchema(row);
  std::set<std::string> names;
  for (const TableField& field : tableFields(row)) {
    if (names.insert(lowerCase(field.name)).second) continue;
    throw call.mistake(fmt::format("cannot store two fields named '{}'", field.name),
                       "letter case does not tell fields apart; name one of them with AS");
  }
}

// The other options tune the file's layout, and do not change its rows.
std::string orcCompression(const FormatCall& call) {
  std::istringstream words(call.argument(0));
  std::string compression;
  for (std::string option, value; words >> option;) {
    const auto isOneOf = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::contains(names, option);
    };
    if (isOneOf({"-p", "--blockPadding"})) continue;
    if (!isOneOf({"-c", "--compress", "-s", "--stripeSize", "-r", "--rowIndexStride", "-b", "--bufferSize", "-v",
                  "--version"})) {
      throw call.mistake(fmt::format("does not know the option '{}'", option),
                         "the options are -c, -s, -r, -b, -p and -v");
    }
    if (!(words >> value)) throw call.mistake(fmt::format("needs a value after {}", option));
    if (isOneOf({"-c", "--compress"})) compression = value;
  }
  return compression;
}

}  // namespace

Reading readOrc(const FormatCall& call) { return readColumns(call, kOrcFormat, std::nullopt); }

Reading readParquet(const FormatCall& call) {
  return readColumns(call, kParquetFormat,
                     call.argument(0).empty() ? std::nullopt : std::optional(parseSchema(call.argument(0))));
}

Writing writeOrc(const FormatCall& call) {
  const auto open = [&context = call.context, compression = orcCompression(call)](const StoreRequest& request) {
    return writeColumnFiles(kOrcFormat, request, storedFields(request.row, false), compression, context);
  };
  return {open, [call](const Type& row) { checkNames(call, row); }};
}

Writing writeParquet(const FormatCall& call) {
  const auto open = [&context = call.context](const StoreRequest& request) {
    return writeColumnFiles(kParquetFormat, request, storedFields(request.row, true), "", context);
  };
  return {open, [call](const Type& row) { checkNames(call, row); }};
}

}  // namespace drover
