#include "engine/import/import.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "diagnostics/error.h"
#include "engine/import/readable_file.h"
#include "engine/storage/io/compression.h"
#include "engine/storage/table_formats.h"
#include "engine/tables/data_files.h"
#include "engine/tables/text_rows.h"
#include "system/ascii.h"
#include "system/scope_exit.h"

namespace drover {
namespace {

using importing::ReadableFile;

constexpr size_t kPreviewRows = 10;
constexpr size_t kChunkBytes = 1 << 20;

std::unique_ptr<ByteReader> contentsOf(const Path& file) {
  return decompress(File::openForReading(file), codecOfFile(file.native()));
}

// The file's name without the ending of its compression.
Path plainName(const Path& file) { return codecOfFile(file.native()) == Codec::None ? file.filename() : file.stem(); }

Path decompressed(const Path& file, const Path& scratch) {
  if (codecOfFile(file.native()) == Codec::None) return file;
  const Path path = scratch / plainName(file);
  const auto reader = contentsOf(file);
  File copy = File::create(path);
  std::string chunk(kChunkBytes, '\0');
  while (const size_t size = reader->read(chunk.data(), chunk.size())) copy.write({chunk.data(), size});
  copy.close();
  return path;
}

Path inUtf8(const Path& file, const std::string& encoding, const Path& scratch) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    throw Error(Fault::Definition, fmt::format("unknown encoding '{}'", encoding));
  const ScopeExit closing([&] { iconv_close(converter); });

  const Path path = scratch / plainName(file);
  const auto reader = contentsOf(file);
  File copy = File::create(path);
  std::string in(kChunkBytes, '\0'), out(4 * kChunkBytes, '\0');
  size_t left = 0;
  bool fits = true;
  while (const size_t size = fits ? reader->read(in.data() + left, in.size() - left) : 0) {
    char *from = in.data(), *to = out.data();
    size_t room = out.size();
    left += size;
    fits =
        iconv(converter, &from, &left, &to, &room) != static_cast<size_t>(-1) || errno == EINVAL;  // cut mid-character
    copy.write({out.data(), to});
    std::memmove(in.data(), from, left);
  }
  if (left > 0)
    throw Error(Fault::Data, fmt::format("{} is not in the encoding {}", file.filename().native(), encoding));
  copy.close();
  return path;
}

std::string firstBytes(const Path& file) {
  std::string bytes(4096, '\0');
  bytes.resize(contentsOf(file)->read(bytes.data(), bytes.size()));
  return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
}

ReadableFile makeReadable(ImportOptions options, const Path& scratch, Context& context) {
  const std::string name = options.file.filename();
  if (std::filesystem::is_directory(options.file)) {
    throw Error(Fault::Definition, fmt::format("{} is a folder", options.file.native()), {},
                "import one of its files, or declare a view with this `location`");
  }
  if (std::filesystem::exists(options.file) && !std::filesystem::is_regular_file(options.file)) {
    throw Error(Fault::Definition, fmt::format("{} can be read only once", options.file.native()), {},
                "save it as a file first");
  }
  if (!options.encoding.empty()) options.file = inUtf8(options.file, options.encoding, scratch);
  const std::string start = firstBytes(options.file);
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0")) {
    throw Error(Fault::Data, fmt::format("{} is a workbook or an archive, which import does not read", name), {},
                "save the sheet as CSV");
  }

  const std::string ending = lowerCase(plainName(options.file).extension().native());
  const bool isBinary = std::ranges::any_of(start, [](char c) { return c == '\0' || (c > '\x03' && c < '\t'); });
  const bool isParquet = start.starts_with("PAR1") && (isBinary || ending == ".parquet");
  const bool isOrc = start.starts_with("ORC") && (isBinary || ending == ".orc");
  const std::string_view text = trimmed(start);
  const bool isArray = text.starts_with('[') && (trimmed(text.substr(1)).starts_with('{') || ending == ".json");
  const bool isJson = isArray || (text.starts_with('{') && trimmed(text.substr(1)).starts_with('"')) ||
                      ending == ".jsonl" || ending == ".json" || ending == ".ndjson";
  if (!isParquet && !isOrc && (!isJson || options.delimiter))
    return importing::readableDelimited(options, scratch, context);

  if (!options.columns.empty()) {
    throw Error(Fault::Definition, fmt::format("{} names its own columns, so --columns cannot", name), {},
                "import it, and rename them in a view");
  }
  if (!isParquet && !isOrc) return importing::readableJson(options.file, isArray, scratch, context);
  const TableFormat format{isParquet ? TableFormat::Kind::Parquet : TableFormat::Kind::Orc};
  const Path file = decompressed(options.file, scratch);
  std::vector<TableField> fields = fieldsOfFile(file, format.kind, context);
  for (TableField& field : fields) field.name = lowerCase(field.name);
  return {file, {fields, format}};
}

ImportPreview previewOf(const ReadableFile& file, Context& context) {
  RowCollector first(kPreviewRows);
  const uint64_t rows = checkFiles({file.path}, file.layout, context);
  sendRows(*scanTable({file.path}, file.layout, columnsAsText(file.layout.fields), context), file.layout.fields,
           Nesting::Json, context, first);
  return {file.layout, std::move(first.rows), rows, file.notes};
}

}  // namespace

ImportPreview previewImport(const ImportOptions& options, Context& context) {
  const TemporaryFolder scratch(context.settings.temporary);
  return previewOf(makeReadable(options, scratch.path(), context), context);
}

ImportPreview importFile(const ImportOptions& options, const std::string& table, const std::string& description,
                         TableEditor& editor, Context& context) {
  const TemporaryFolder scratch(context.settings.temporary);
  const ReadableFile file = makeReadable(options, scratch.path(), context);
  ImportPreview preview = previewOf(file, context);
  const auto write = editor.create({.name = canonicalTableName(table),
                                    .description = description,
                                    .layout = file.layout,
                                    .replaces = options.replaces});
  copyDataFile(file.path, write->stage({}), 0);
  write->commit();
  return preview;
}

}  // namespace drover
