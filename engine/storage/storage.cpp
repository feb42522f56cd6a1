#include "engine/storage/storage.h"

#include <fmt/format.h>

#include "diagnostics/suggest.h"
#include "engine/storage/formats/formats.h"
#include "engine/storage/locations.h"

namespace drover {
namespace {

struct Format {
  std::string_view name;
  size_t fewestArguments, mostArguments;
  Reading (*read)(const FormatCall&);
  Writing (*write)(const FormatCall&);
};

constexpr Format kFormats[] = {
    {"PigStorage", 0, 2, readPigStorage, writePigStorage},
    {"TextLoader", 0, 0, readTextLines, nullptr},
    {"JsonLoader", 0, 1, readJson, nullptr},
    {"JsonStorage", 0, 0, nullptr, writeJson},
    {"BinStorage", 0, 1, readBinStorage, writeBinStorage},
    {"OrcStorage", 0, 1, readOrc, writeOrc},
    {"ParquetLoader", 0, 1, readParquet, nullptr},
    {"ParquetStorer", 0, 0, nullptr, writeParquet},
    {"CSVExcelStorage", 0, 4, readCsv, writeCsv},
    {"CSVLoader", 0, 0, readCsv, nullptr},
    {"MultiStorage", 2, 5, nullptr, writeByKey},
    {"XMLLoader", 1, 1, readXml, nullptr},
    {"MyRegExLoader", 1, 1, readByPattern, nullptr},
    {"CommonLogLoader", 0, 0, readCommonLog, nullptr},
    {"CombinedLogLoader", 0, 0, readCombinedLog, nullptr},
    {"FixedWidthLoader", 1, 3, readFixedWidth, nullptr},
    {"FixedWidthStorer", 1, 2, nullptr, writeFixedWidth},
};

// Someone else's class of the same name is not ours: Elephant Bird's JsonLoader gives other rows than Pig's.
bool isKnownPackage(std::string_view package) {
  return package.empty() || package.starts_with("org.apache.pig.") || package == "parquet.pig." ||
         package == "org.apache.parquet.pig.";
}

const Format& findFormat(const StorageCall& call, bool loading) {
  const size_t start = call.name.rfind('.') + 1;
  const std::string_view package = std::string_view(call.name).substr(0, start);
  const std::string_view name = std::string_view(call.name).substr(start);
  const std::string_view role = loading ? "loader" : "storer";
  std::vector<std::string> known;
  for (const Format& format : kFormats) {
    const bool able = loading ? format.read != nullptr : format.write != nullptr;
    if (able) known.emplace_back(format.name);
    if (format.name != name || !isKnownPackage(package)) continue;
    if (!able) throw Error(Fault::Definition, fmt::format("{} is not a {}", name, role));
    const size_t count = call.arguments.size();
    if (count >= format.fewestArguments && count <= format.mostArguments) return format;
    const std::string wanted = format.fewestArguments == format.mostArguments
                                   ? std::to_string(format.mostArguments)
                                   : fmt::format("{} to {}", format.fewestArguments, format.mostArguments);
    throw Error(Fault::Definition, fmt::format("{} takes {} arguments, not {}", name, wanted, count));
  }
  for (const std::string_view system : {"Avro", "Trevni", "HBase", "Accumulo", "SequenceFile"}) {
    if (!name.contains(system)) continue;
    throw Error(Fault::Definition, fmt::format("{} is not supported: drover cannot read or write {}", name, system), {},
                "convert the data to Parquet, ORC, JSON or text");
  }
  std::string hint = isKnownPackage(package) ? didYouMean(name, known) : "";
  if (hint.empty()) hint = "custom LoadFunc and StoreFunc classes are not supported";
  throw Error(Fault::Definition, fmt::format("unknown {} '{}'", role, call.name), {}, hint);
}

class FileLoader : public Loader {
 public:
  FileLoader(Reading reading, std::string location, Context& context)
      : reading_(std::move(reading)), location_(std::move(location)), context_(context) {}

  Type rowType() override { return reading_.rowType(); }
  bool looksUpMapKeys() const override { return reading_.looksUpMapKeys; }
  std::unique_ptr<Source> open(const ScanRequest& request) override {
    return reading_.scan(listInputFiles(location_, context_.settings), request.columns);
  }

 private:
  Reading reading_;
  std::string location_;
  Context& context_;
};

class FileStorer : public Storer {
 public:
  explicit FileStorer(Writing writing) : writing_(std::move(writing)) {}

  bool overwrites() const override { return writing_.overwrites; }
  void check(const Type& row) const override { writing_.check(row); }
  std::unique_ptr<Sink> open(const StoreRequest& request) override {
    check(request.row);
    return writing_.open(request);
  }

 private:
  Writing writing_;
};

}  // namespace

std::shared_ptr<Loader> makeLoader(const StorageCall& call, const std::string& location, Context& context) {
  const Format& format = findFormat(call, true);
  Reading reading = format.read({std::string(format.name), call.arguments, location, context});
  return std::make_shared<FileLoader>(std::move(reading), location, context);
}

std::shared_ptr<Storer> makeStorer(const StorageCall& call, Context& context) {
  const Format& format = findFormat(call, false);
  return std::make_shared<FileStorer>(format.write({std::string(format.name), call.arguments, {}, context}));
}

}  // namespace drover
