// ORC, through Apache's library.
#include <fmt/format.h>

#include <orc/OrcFile.hh>

#include "engine/storage/binary/column_files.h"
#include "engine/storage/binary/orc/vectors.h"
#include "engine/storage/io/decoders.h"
#include "engine/storage/locations.h"
#include "engine/storage/table_types.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr uint64_t kTransferBytes = 256 << 10;

class OrcInput : public orc::InputStream {
 public:
  explicit OrcInput(const Path& path) : file_(File::openForReading(path)), size_(file_.size()) {}

  uint64_t getLength() const override { return size_; }
  uint64_t getNaturalReadSize() const override { return kTransferBytes; }
  const std::string& getName() const override { return file_.name(); }
  void read(void* into, uint64_t size, uint64_t offset) override {
    if (offset > size_ || file_.readAt(offset, static_cast<char*>(into), size) != size) {
      throw std::runtime_error("it ends too early");
    }
  }

 private:
  File file_;
  uint64_t size_;
};

class OrcOutput : public orc::OutputStream {
 public:
  explicit OrcOutput(const Path& path) : file_(File::create(path)) {}

  uint64_t getLength() const override { return size_; }
  uint64_t getNaturalWriteSize() const override { return kTransferBytes; }
  const std::string& getName() const override { return file_.name(); }
  void close() override { file_.close(); }
  void write(const void* bytes, size_t size) override {
    file_.write({static_cast<const char*>(bytes), size});
    size_ += size;
  }

 private:
  File file_;
  uint64_t size_ = 0;
};

class OrcFile : public ColumnFile {
 public:
  OrcFile(const Path& file, const Settings& settings) : name_(shownPath(file, settings)) {
    guard([&] {
      reader_ = orc::createReader(std::make_unique<OrcInput>(file), {});
      const HiveType row = hiveTypeOfOrc(reader_->getType());
      for (size_t i = 0; i < row.names.size(); ++i) fields_.push_back({row.names[i], row.children[i]});
      uint64_t rows = 0;
      for (uint64_t i = 0; i < reader_->getNumberOfStripes(); ++i) {
        rows += stripes_.emplace_back(reader_->getStripe(i)->getNumberOfRows());
      }
      if (rows != reader_->getNumberOfRows()) throw std::runtime_error("its stripes have other rows than it lists");
    });
    if (fields_.empty()) throw Error(Fault::Data, name_ + " has no named columns");
  }

  const std::vector<TableField>& fields() const override { return fields_; }

  std::vector<uint64_t> runs() override {
    constexpr uint64_t kMostRuns = 64;  // in a stripe
    const uint64_t stride = reader_->getRowIndexStride();
    std::vector<uint64_t> runs;
    for (uint64_t left : stripes_) {
      const uint64_t step = stride == 0 ? left : (left / kMostRuns / stride + 1) * stride;
      for (; left > 0; left -= runs.back()) runs.push_back(std::min(step, left));
    }
    return runs;
  }

  void select(const std::vector<size_t>& fields, std::optional<Rows> rows) override {
    const Rows range = rows.value_or(Rows{0, reader_->getNumberOfRows()});
    guard([&] {
      if (!rows_ || fields != selected_) {
        orc::RowReaderOptions options;
        options.include(std::list<uint64_t>(fields.begin(), fields.end())).setUseTightNumericVector(true);
        rows_ = reader_->createRowReader(options);
        batch_ = rows_->createRowBatch(kBatchRows);
        selected_ = fields;
        next_ = 0;
      }
      if (range.first != next_) rows_->seekToRow(range.first);
    });
    next_ = range.first;
    end_ = range.first + range.count;
  }

  size_t read(std::vector<NestedColumn>& columns, Arena& arena) override {
    if (next_ == end_) return 0;
    guard([&] {
      batch_->capacity = std::min<uint64_t>(kBatchRows, end_ - next_);  // the library reads as many
      if (!rows_->next(*batch_)) throw std::runtime_error("it has fewer rows than it lists");
      const auto& vectors = dynamic_cast<orc::StructVectorBatch&>(*batch_).fields;
      columns.clear();
      for (size_t i = 0; i < selected_.size(); ++i) {
        columns.push_back(readOrcVector(*vectors.at(i), batch_->numElements, fields_[selected_[i]].type, arena));
      }
    });
    next_ += batch_->numElements;
    return batch_->numElements;
  }

 private:
  template <class Work>
  void guard(Work work) const {
    try {
      work();
    } catch (const Error& error) {
      if (error.fault() != Fault::Data) throw;
      throw Error(Fault::Data, fmt::format("{}: {}", name_, error.what()));
    } catch (const std::exception& error) {
      throw damagedFile(name_, error.what());
    }
  }

  std::string name_;
  std::unique_ptr<orc::Reader> reader_;
  std::vector<TableField> fields_;
  std::vector<uint64_t> stripes_;  // the rows of each
  std::vector<size_t> selected_;
  std::unique_ptr<orc::RowReader> rows_;
  std::unique_ptr<orc::ColumnVectorBatch> batch_;
  uint64_t next_ = 0, end_ = 0;
};

orc::CompressionKind compressionNamed(std::string_view name) {
  if (name.empty()) return orc::CompressionKind_SNAPPY;
  for (const auto kind : {orc::CompressionKind_NONE, orc::CompressionKind_ZLIB, orc::CompressionKind_SNAPPY,
                          orc::CompressionKind_LZ4, orc::CompressionKind_ZSTD}) {
    if (equalsIgnoringCase(name, orc::compressionKindToString(kind))) return kind;
  }
  throw Error(Fault::Definition, fmt::format("ORC's compression '{}' is not supported", name), {},
              "use one of NONE, ZLIB, SNAPPY, LZ4, ZSTD");
}

ColumnFileWriter orcWriter(const std::vector<TableField>& fields, std::string_view compression, Context& /*context*/) {
  return [row = structOf(fields), codec = compressionNamed(compression)](const Path& file,
                                                                         std::span<const Batch> batches) {
    orc::WriterOptions options;
    options.setCompression(codec).setUseTightNumericVector(true);
    OrcOutput output(file);
    const auto type = orcType(row);
    const auto writer = orc::createWriter(*type, &output, options);
    const auto vectors = writer->createRowBatch(kBatchRows);
    Arena arena;
    for (const Batch& batch : batches) {
      NestedColumn rows{batch.rows, Column::repeat(Kind::Boolean, Value(false), batch.rows, arena).nulls};
      for (size_t i = 0; i < row.children.size(); ++i) {
        rows.children.push_back(takeApart(batch.columns[i], batch.rows, row.children[i], arena));
      }
      writeOrcVector(rows, row, *vectors);
      writer->add(*vectors);
      arena.reset();
    }
    writer->close();
  };
}

}  // namespace

extern "C" const ColumnFormat kDroverOrcFormat{
    .open = [](const Path& file, Context& context) -> std::unique_ptr<ColumnFile> {
      return std::make_unique<OrcFile>(file, context.settings);
    },
    .writer = orcWriter};

}  // namespace drover
