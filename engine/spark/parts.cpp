#include "engine/spark/parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "diagnostics/error.h"
#include "engine/storage/io/part_files.h"
#include "engine/tables/destinations.h"
#include "system/packing.h"

namespace drover::spark {
namespace {

namespace fs = std::filesystem;

using Fill = std::function<void(Sink&)>;
using PartitionValues = std::vector<std::string>;

struct Written {
  Path folder;
  RowDigest digest;
  std::vector<PartitionValues> partitions;  // of a table: each is in a folder that is named by its place here
};

void members(Written& it, auto& visit) {
  visit(it.folder, it.digest.rows, it.digest.lanes[0], it.digest.lanes[1], it.partitions);
}

Path attemptsFolder(const ending::Part& store) { return store.request.folder / "_attempts"; }

// What an executor knows of a project: one table, whose new files stay in the attempt's folder.
class OneTable : public Catalog, public TableEditor {
 public:
  OneTable(Table table, Written& written) : table_(std::move(table)), written_(written) {}

  std::vector<std::string> tableNames() override { return {table_.name}; }
  std::optional<Table> findTable(std::string_view /*name*/) override { return table_; }
  void checkWritable(const Table& /*table*/) override {}
  std::unique_ptr<TableWrite> write(const Table& /*table*/, WriteMode /*mode*/) override {
    return std::make_unique<Write>(written_);
  }
  std::unique_ptr<TableWrite> create(const TableDefinition& /*definition*/) override { refuse(); }
  void drop(const Table& /*table*/) override { refuse(); }

 private:
  struct Write : TableWrite {
    explicit Write(Written& written) : written(written) {}
    void commit() override {}
    Path stage(const PartitionValues& values) override {
      const Path folder = written.folder / std::to_string(written.partitions.size());
      fs::create_directory(folder);
      written.partitions.push_back(values);
      return folder;
    }

    Written& written;
  };

  [[noreturn]] static void refuse() { throw Error(Fault::Internal, "an executor only adds rows to a table"); }

  Table table_;
  Written& written_;
};

void writeIntoTable(const ending::Part& store, Written& written, const Fill& fill, Context& context) {
  OneTable project(*store.table, written);
  const JobSetup setup{.catalog = &project, .editor = &project};
  Destinations destinations(setup, context);
  const auto destination = destinations.bind(store.call, nullptr, store.table->name, store.request.row);
  fill(*digestRows(destination->open(store.request.ordered), store.request.ordered, {}, written.digest));
}

void writeOutput(const ending::Part& store, Written& written, const Fill& fill, Context& context) {
  JobSetup setup{.outputs = {*store.output}};
  setup.outputs[0].folder = written.folder;
  Destinations destinations(setup, context);
  Destination destination;
  if (!store.fields.empty()) {
    destination =
        destinations.bindOutput(0, {store.request.row, store.fields}, TableFormat{TableFormat::Kind::Parquet});
  } else if (isHCatStorer(store.call.name)) {
    destination = *destinations.bind(store.call, nullptr, store.output->table, store.request.row);
  } else {
    destination = *destinations.bind(store.call, makeStorer(store.call, context), written.folder, store.request.row);
  }
  fill(*destination.open(store.request.ordered));
  written.digest = destinations.reports()[0].digest;
}

void writeFolder(const ending::Part& store, Written& written, const Fill& fill, Context& context) {
  StoreRequest request = store.request;
  request.folder = written.folder;
  const auto storer = makeStorer(store.call, context);
  fill(*digestRows(storer->open(request), request.ordered, std::vector(columnTypes(request.row).size(), true),
                   written.digest));
}

// A name that no other part's file has, and that sorts after those of the parts before.
Path numbered(const Path& file, size_t number) {
  const std::string name = file.filename();
  if (name.starts_with("part-"))
    return file.parent_path() / partName(number, name.substr(std::min(name.find('.'), name.size())));
  const bool isCompressed = codecOfFile(name) != Codec::None;
  return file.parent_path() / fmt::format("{}-{:05}{}", isCompressed ? file.stem().string() : name, number,
                                          isCompressed ? file.extension().string() : "");
}

void moveUp(const std::vector<Path>& parts, const Path& folder) {
  std::map<Path, size_t> counts;
  for (const Path& part : parts) {
    std::set<Path> files;
    for (const auto& entry : fs::recursive_directory_iterator(part)) {
      if (!entry.is_directory()) files.insert(entry.path().lexically_relative(part));
    }
    for (const Path& file : files) {
      const bool isHidden = file.filename().native().starts_with('_') || file.filename().native().starts_with('.');
      const Path target =
          folder / (isHidden || parts.size() == 1 ? file : numbered(file, counts[file.parent_path()]++));
      fs::create_directories(target.parent_path());
      std::error_code elsewhere;  // a warehouse may be on another file system than the working folder
      fs::rename(part / file, target, elsewhere);
      if (elsewhere) fs::copy_file(part / file, target, fs::copy_options::overwrite_existing);
    }
  }
}

}  // namespace

Path prepareParts(const ending::Part& store) {
  fs::create_directories(attemptsFolder(store));
  return attemptsFolder(store);
}

std::string writePart(const ending::Part& store, const Fill& fill, Context& context) {
  std::string folder = attemptsFolder(store) / "XXXXXX";
  if (!::mkdtemp(folder.data())) throw systemError("cannot write in " + store.request.folder.string());
  Written written{folder};
  (store.table ? writeIntoTable : store.output ? writeOutput : writeFolder)(store, written, fill, context);
  return pack(written);
}

RowDigest gatherParts(const ending::Part& store, std::vector<std::string> parts, TableWrite* write, Context& context) {
  // Spark runs no task for a relation that it knows to be empty.
  if (parts.empty()) parts.push_back(writePart(store, [](Sink& sink) { sink.finish(); }, context));
  std::vector<Written> written;
  for (const auto& part : parts) written.push_back(unpack<Written>(part));
  const Written first = written[0];
  std::erase_if(written, [](const Written& part) { return part.digest.rows == 0; });
  if (written.empty()) written.push_back(first);

  std::map<PartitionValues, std::vector<Path>> folders;
  std::vector<RowDigest> digests;
  for (const auto& [folder, digest, partitions] : written) {
    digests.push_back(digest);
    if (!write) folders[{}].push_back(folder);
    for (size_t i = 0; i < partitions.size(); ++i) folders[partitions[i]].push_back(folder / std::to_string(i));
  }
  for (const auto& [values, sources] : folders) moveUp(sources, write ? write->stage(values) : store.request.folder);
  std::error_code ignored;  // an attempt that Spark has given up may still be writing
  fs::remove_all(attemptsFolder(store), ignored);
  return joinDigests(digests, store.request.ordered);
}

}  // namespace drover::spark
