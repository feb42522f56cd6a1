#include "engine/tables/table_sink.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>

#include "diagnostics/error.h"
#include "engine/storage/table_formats.h"
#include "system/parallel.h"

namespace drover {
namespace {

class StoredFieldsSink : public Sink {
 public:
  StoredFieldsSink(std::unique_ptr<Sink> sink, RowMatch match) : sink_(std::move(sink)), match_(std::move(match)) {}

  std::unique_ptr<Sink::Writer> writer() override { return std::make_unique<Writer>(sink_->writer(), match_); }
  void abandon() override { sink_->abandon(); }
  void finish() override { sink_->finish(); }

 private:
  class Writer : public Sink::Writer {
   public:
    Writer(std::unique_ptr<Sink::Writer> next, const RowMatch& match) : next_(std::move(next)), match_(match) {}

    void beginSplit(size_t index) override { next_->beginSplit(index); }
    void endSplit() override { next_->endSplit(); }
    void finish() override { next_->finish(); }
    void write(const Batch& batch) override {
      arena_.reset();
      match_.split(batch, parts_, arena_);
      next_->write(parts_.stored);
    }

   private:
    std::unique_ptr<Sink::Writer> next_;
    const RowMatch& match_;
    RowMatch::Parts parts_;
    Arena arena_;
  };

  std::unique_ptr<Sink> sink_;
  RowMatch match_;
};

class NotifyingSink : public Sink {
 public:
  NotifyingSink(std::unique_ptr<Sink> sink, std::function<void()> finished)
      : finished_(std::move(finished)), sink_(std::move(sink)) {}

  std::unique_ptr<Writer> writer() override { return sink_->writer(); }
  void abandon() override { sink_->abandon(); }
  void finish() override {
    sink_->finish();
    finished_();
  }

 private:
  std::function<void()> finished_;  // it may own the folder that the sink writes to
  std::unique_ptr<Sink> sink_;
};

// An open file for each partition would not scale. So rows are sorted into runs in one scratch file, and at the end
// each partition is written from its runs.
class DynamicPartitionSink : public Sink {
 public:
  DynamicPartitionSink(std::shared_ptr<TableWrite> write, const Table& table, StaticValues statics, RowMatch match,
                       bool ordered, Context& context)
      : write_(std::move(write)),
        layout_(table.layout),
        partitionFields_(table.partitionFields),
        statics_(std::move(statics)),
        match_(std::move(match)),
        ordered_(ordered),
        context_(context),
        scratch_(File::anonymous(context.settings.temporary)) {}

  std::unique_ptr<Sink::Writer> writer() override { return std::make_unique<Writer>(*this); }

  void finish() override {
    std::vector<std::pair<Path, std::vector<Run>*>> staged;
    for (auto& [values, runs] : runs_) staged.emplace_back(write_->stage(values), &runs);
    parallelFor(staged.size(), context_.settings.threads,
                [&](size_t i) { writePartition(staged[i].first, *staged[i].second); });
    write_->commit();
  }

 private:
  static constexpr size_t kBufferedBytes = 16 << 20;  // by each writer
  static constexpr size_t kMostPartitions = 100'000;

  struct Run {
    size_t split;
    uint64_t offset;
    size_t size;
    auto operator<=>(const Run&) const = default;
  };

  class Writer : public Sink::Writer {
   public:
    explicit Writer(DynamicPartitionSink& sink) : sink_(sink) {}

    void beginSplit(size_t index) override { split_ = index; }
    void endSplit() override {
      if (sink_.ordered_) flush();
    }
    void finish() override { flush(); }

    void write(const Batch& batch) override {
      arena_.reset();
      sink_.match_.split(batch, parts_, arena_);
      ValueWriter encoded(arena_);
      for (size_t row = 0; row < batch.rows; ++row) {
        for (const auto& column : parts_.partition) encoded.put(column ? column->value(row) : Value());
        std::string& rows = buffers_[key_.assign(encoded.view())];
        encoded.truncate(0);
        for (const Column& column : parts_.stored.columns) encoded.put(column.value(row));
        rows += encoded.view();
        buffered_ += encoded.size();
        encoded.truncate(0);
      }
      if (buffered_ > kBufferedBytes) flush();
    }

   private:
    void flush() {
      for (const auto& [key, rows] : buffers_) sink_.addRun(Members(key), rows, split_);
      buffers_.clear();
      buffered_ = 0;
    }

    DynamicPartitionSink& sink_;
    std::unordered_map<std::string, std::string> buffers_;  // the partition's values -> its rows, both encoded
    std::string key_;
    size_t buffered_ = 0;
    size_t split_ = 0;
    RowMatch::Parts parts_;
    Arena arena_;
  };

  void addRun(Members key, std::string_view rows, size_t split) {
    std::vector<std::string> values;
    for (size_t i = 0; i < statics_.size(); ++i) {
      const Value value = key.next();
      if (!statics_[i] && value.isNull()) {
        throw Error(Fault::Data, fmt::format("a row's '{}' is null, so it has no partition", partitionFields_[i].name));
      }
      values.push_back(statics_[i] ? *statics_[i] : partitionText(value, partitionFields_[i]));
    }
    const uint64_t offset = scratchSize_.fetch_add(rows.size());
    scratch_.writeAt(offset, rows);
    const std::lock_guard lock(mutex_);
    runs_[values].push_back({split, offset, rows.size()});
    if (runs_.size() > kMostPartitions) {
      throw Error(Fault::Data, fmt::format("the rows fall into more than {} partitions", kMostPartitions), {},
                  "check that the partition's fields come last");
    }
  }

  void writePartition(const Path& folder, std::vector<Run>& runs) const {
    std::ranges::sort(runs);
    const auto sink = writeTable({folder, folder, match_.storedRow(), true}, layout_, context_);
    const auto writer = sink->writer();
    writer->beginSplit(0);
    Arena arena;
    for (const Run& run : runs) {
      context_.checkCancelled();
      arena.reset();
      char* bytes = arena.allocate(run.size);
      Members values({bytes, scratch_.readAt(run.offset, bytes, run.size)});
      for (const auto mark = arena.mark(); !values.empty(); arena.rewind(mark)) writer->write(decode(values, arena));
    }
    writer->endSplit();
    writer->finish();
    sink->finish();
  }

  Batch decode(Members& values, Arena& arena) const {
    Batch batch;
    for (const Field& field : match_.storedRow().fields()) {
      batch.columns.push_back(Column::uninitialised(field.type.kind(), kBatchRows, arena));
    }
    for (; batch.rows < kBatchRows && !values.empty(); ++batch.rows) {
      for (const Column& column : batch.columns) column.setValue(batch.rows, values.next(), arena);
    }
    return batch;
  }

  std::shared_ptr<TableWrite> write_;
  TableLayout layout_;
  std::vector<TableField> partitionFields_;
  StaticValues statics_;
  RowMatch match_;
  bool ordered_;
  Context& context_;
  File scratch_;
  std::atomic<uint64_t> scratchSize_ = 0;
  std::mutex mutex_;
  std::map<std::vector<std::string>, std::vector<Run>> runs_;
};

}  // namespace

std::unique_ptr<Sink> keepStoredFields(std::unique_ptr<Sink> sink, RowMatch match) {
  return std::make_unique<StoredFieldsSink>(std::move(sink), std::move(match));
}

std::unique_ptr<Sink> whenFinished(std::unique_ptr<Sink> sink, std::function<void()> finished) {
  return std::make_unique<NotifyingSink>(std::move(sink), std::move(finished));
}

std::unique_ptr<Sink> writeIntoTable(std::shared_ptr<TableWrite> write, const Table& table, const StaticValues& statics,
                                     const RowMatch& match, bool ordered, Context& context) {
  std::vector<std::string> values;
  for (const auto& value : statics) {
    if (!value) return std::make_unique<DynamicPartitionSink>(write, table, statics, match, ordered, context);
    values.push_back(*value);
  }
  const Path folder = write->stage(values);
  auto sink = writeTable({folder, folder, match.storedRow(), ordered}, table.layout, context);
  return whenFinished(keepStoredFields(std::move(sink), match), [write] { write->commit(); });
}

}  // namespace drover
