// Parquet, through DuckDB. Its database has no threads of its own: each of ours runs queries on a connection.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/duckdb/source_function.h"
#include "engine/duckdb/vectors.h"
#include "engine/storage/binary/column_files.h"
#include "engine/storage/io/decoders.h"
#include "engine/storage/locations.h"
#include "engine/storage/table_types.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr std::string_view kRowNumber = "file_row_number";

Settings withOneThread(Settings settings) {
  settings.threads = 1;
  return settings;
}

struct ParquetDatabase {
  explicit ParquetDatabase(const Settings& settings) : database(withOneThread(settings)) {
    connection.execute("SET GLOBAL enable_external_file_cache = false; SET GLOBAL TimeZone = 'UTC'");
  }

  duck::Database database;
  duck::Connection connection{database};
  duck::SourceFunction rows{connection};
};

// DuckDB takes each path for a glob.
std::string quotePaths(std::span<const Path> files) {
  std::vector<std::string> paths;
  for (const Path& file : files) {
    std::string path;
    for (const char c : std::filesystem::absolute(file).string()) {
      path += c == '*' || c == '?' || c == '[' ? std::string{'[', c, ']'} : std::string{c};
    }
    paths.push_back(duck::quoteText(path));
  }
  return fmt::format("[{}]", fmt::join(paths, ", "));
}

class ParquetFile : public ColumnFile {
 public:
  ParquetFile(std::span<const Path> files, Context& context)
      : name_(shownPath(files.front(), context.settings)),
        path_(quotePaths(files)),
        table_(fmt::format("read_parquet({}, hive_partitioning = false)", path_)),
        connection_(context.shared<ParquetDatabase>().database) {
    start(fmt::format("FROM {} LIMIT 0", table_));
    for (idx_t i = 0; i < duckdb_column_count(result_->get()); ++i) {
      const duck::LogicalType type = duckdb_column_logical_type(result_->get(), i);
      fields_.push_back({duckdb_column_name(result_->get(), i), duck::hiveTypeOf(type)});
    }
  }

  const std::vector<TableField>& fields() const override { return fields_; }

  // DuckDB would cast the columns of later files to the types of the first.
  bool filesAreAlike() {
    start(
        fmt::format("SELECT 1 FROM (SELECT DISTINCT * EXCLUDE (file_name) FROM parquet_schema({})) "
                    "GROUP BY column_id HAVING count(*) > 1",
                    path_));
    return fetch() == 0;
  }

  std::vector<uint64_t> runs() override {
    const auto hidesRowNumber = [](const TableField& field) { return equalsIgnoringCase(field.name, kRowNumber); };
    if (std::ranges::any_of(fields_, hidesRowNumber)) return {};
    start(fmt::format("SELECT row_group_num_rows FROM parquet_metadata({}) WHERE column_id = 0", path_));
    std::vector<uint64_t> runs;
    while (const size_t count = fetch()) {
      const auto* sizes = static_cast<const int64_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk_, 0)));
      runs.insert(runs.end(), sizes, sizes + count);
    }
    return runs;
  }

  void select(const std::vector<size_t>& fields, std::optional<Rows> rows) override {
    selected_ = fields;
    std::vector<std::string> items;
    for (const size_t i : fields) {
      items.push_back(fmt::format("{}::{}", duck::quoteName(fields_[i].name), duck::sqlType(fields_[i].type)));
    }
    if (items.empty()) items.emplace_back("true");
    const std::string filter =
        rows ? fmt::format("{0} >= {1} AND {0} < {2}", kRowNumber, rows->first, rows->first + rows->count) : "true";
    start(fmt::format("SELECT {} FROM {} WHERE {}", fmt::join(items, ", "), table_, filter));
  }

  size_t read(std::vector<NestedColumn>& columns, Arena& arena) override {
    const size_t rows = fetch();
    columns.clear();
    for (size_t i = 0; i < selected_.size() && rows > 0; ++i) {
      duckdb_vector vector = duckdb_data_chunk_get_vector(chunk_, i);
      columns.push_back(duck::readNested(vector, rows, fields_[selected_[i]].type, arena));
    }
    return rows;
  }

 private:
  template <class Work>
  void guard(Work work) const {
    try {
      work();
    } catch (const Error& error) {
      const std::string_view message = error.what();
      if (message.starts_with("Out of Memory")) throw;
      throw damagedFile(name_, message.substr(0, message.find('\n')));
    }
  }

  void start(const std::string& query) {
    result_.reset();
    guard([&] { result_ = std::make_unique<duck::Result>(connection_.query(query)); });
  }

  size_t fetch() {
    guard([&] { chunk_ = result_->fetch(); });
    return chunk_ ? duckdb_data_chunk_get_size(chunk_) : 0;
  }

  std::string name_, path_, table_;
  duck::Connection connection_;
  std::unique_ptr<duck::Result> result_;
  duck::Chunk chunk_;
  std::vector<TableField> fields_;
  std::vector<size_t> selected_;
};

class BatchList : public Source {
 public:
  BatchList(std::span<const Batch> batches, std::vector<size_t> wanted) : rest_(batches), wanted_(std::move(wanted)) {}

  std::unique_ptr<Reader> reader() override { return std::make_unique<ListReader>(*this); }
  size_t splits() const override { return 1; }
  uint64_t expectedRows() const override { return rest_.size() * kBatchRows; }
  double progress() const override { return 0; }

 private:
  class ListReader : public Reader {
   public:
    explicit ListReader(BatchList& list) : list_(list) {}

    std::optional<size_t> nextSplit() override { return list_.rest_.empty() ? std::nullopt : std::optional<size_t>(0); }
    bool read(Batch& batch, Arena& /*arena*/) override {
      if (list_.rest_.empty()) return false;
      batch = {{}, list_.rest_.front().rows};
      for (const size_t i : list_.wanted_) batch.columns.push_back(list_.rest_.front().columns[i]);
      list_.rest_ = list_.rest_.subspan(1);
      return true;
    }

   private:
    BatchList& list_;
  };

  std::span<const Batch> rest_;
  std::vector<size_t> wanted_;
};

ColumnFileWriter parquetWriter(const std::vector<TableField>& fields, std::string_view compression, Context& context) {
  const std::vector<std::string> known{"uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw"};
  const std::string codec = compression.empty() ? "snappy" : lowerCase(compression);
  if (!std::ranges::contains(known, codec)) {
    throw Error(Fault::Definition, fmt::format("Parquet's compression '{}' is not supported", compression), {},
                fmt::format("use one of {}", fmt::join(known, ", ")));
  }
  return [fields, codec, &context](const Path& file, std::span<const Batch> batches) {
    auto& parquet = context.shared<ParquetDatabase>();
    const std::string rows = parquet.rows.add({
        .columns = pigRowType(fields).fields(),
        .open = [batches](const std::vector<size_t>& wanted) { return std::make_shared<BatchList>(batches, wanted); },
        .tableTypes = structOf(fields).children,
    });
    duck::Connection(parquet.database)
        .execute(fmt::format("COPY (FROM {}) TO {} (FORMAT parquet, COMPRESSION {})", rows,
                             duck::quoteText(std::filesystem::absolute(file).native()), codec));
  };
}

}  // namespace

const ColumnFormat kParquetFormat{".parquet", "parquet.compression",
                                  [](const Path& file, Context& context) -> std::unique_ptr<ColumnFile> {
                                    return std::make_unique<ParquetFile>(std::span(&file, 1), context);
                                  },
                                  parquetWriter,
                                  [](std::span<const Path> files, Context& context) -> std::unique_ptr<ColumnFile> {
                                    auto joined = std::make_unique<ParquetFile>(files, context);
                                    return joined->filesAreAlike() ? std::move(joined) : nullptr;
                                  }};

}  // namespace drover
