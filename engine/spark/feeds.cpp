#include "engine/spark/feeds.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/error.h"
#include "engine/spark/arrow.h"
#include "engine/tables/table_loader.h"

namespace drover::spark {
namespace {

// A task has one thread, so each of these sources has one reader.
class OneReaderSource : public Source {
 public:
  explicit OneReaderSource(std::unique_ptr<Reader> reader) : reader_(std::move(reader)) {}

  std::unique_ptr<Reader> reader() override { return std::move(reader_); }
  size_t splits() const override { return 1; }
  uint64_t expectedRows() const override { return 1'000'000; }
  double progress() const override { return 0; }

 private:
  std::unique_ptr<Reader> reader_;
};

class SparkRows : public Source::Reader {
 public:
  SparkRows(std::vector<Type> types, NextBatch next) : types_(std::move(types)), next_(std::move(next)) {}

  std::optional<size_t> nextSplit() override {
    return std::exchange(begun_, true) ? std::nullopt : std::optional<size_t>(0);
  }

  bool read(Batch& batch, Arena&) override {
    while (taken_ == whole_.rows) {
      arena_.reset();
      const auto message = next_(arena_);
      if (!message) return false;
      whole_ = readArrow(*message, types_, arena_);
      taken_ = 0;
    }
    batch = {whole_.columns, std::min(kBatchRows, whole_.rows - taken_)};
    for (Column& column : batch.columns) column = column.from(taken_);
    taken_ += batch.rows;
    return true;
  }

 private:
  std::vector<Type> types_;
  NextBatch next_;
  bool begun_ = false;
  Arena arena_;
  Batch whole_;
  size_t taken_ = 0;
};

class SomeSplits : public Source::Reader {
 public:
  SomeSplits(std::unique_ptr<Source> source, size_t first, size_t end)
      : source_(std::move(source)), count_(end - first) {
    // A reader expects to read each split that it takes, so the earlier ones go to another.
    const auto skipper = source_->reader();
    while (first > 0 && skipper->nextSplit()) --first;
    reader_ = source_->reader();
  }

  std::optional<size_t> nextSplit() override {
    return taken_ < count_ && reader_->nextSplit() ? std::optional(taken_++) : std::nullopt;
  }

  bool read(Batch& batch, Arena& arena) override { return reader_->read(batch, arena); }

 private:
  std::unique_ptr<Source> source_;
  std::unique_ptr<Reader> reader_;
  size_t count_, taken_ = 0;
};

class FeedLoader : public Loader {
 public:
  FeedLoader(const Task& task, size_t first, size_t end, NextBatch next, Context& context)
      : task_(task), first_(first), end_(end), next_(std::move(next)), context_(context) {}

  Type rowType() override { return Kind::Tuple; }

  std::unique_ptr<Source> open(const ScanRequest& request) override {
    if (task_.feed == Feed::Rows)
      return std::make_unique<OneReaderSource>(std::make_unique<SparkRows>(task_.steps[0]->columns, next_));
    const auto& load = *task_.steps[0]->as<step::Load>();
    if (task_.feed != Feed::Splits) {
      loader_ = makeLoader(load.call, copyHere(), context_);
      return loader_->open(request);
    }
    loader_ = task_.table ? makeTableLoader(*task_.table, context_) : makeLoader(load.call, load.location, context_);
    auto source = loader_->open(request);
    if (source->expectedRows() != task_.expectedRows) {
      throw Error(Fault::Environment, "an executor sees other input files than the driver did", {},
                  "they must be on a shared file system, and must not change while the job runs");
    }
    return std::make_unique<OneReaderSource>(std::make_unique<SomeSplits>(std::move(source), first_, end_));
  }

 private:
  // Loaders read files, so what Spark has read is written out again. Each file keeps its name, in a folder of its own.
  Path copyHere() {
    const Path& folder = copies_.emplace(context_.settings.temporary).path();
    const bool byLine = task_.feed == Feed::Lines;
    SparkRows rows(std::vector<Type>(byLine ? 1 : 2, Kind::Bytes), next_);
    const File lines = byLine ? File::create(folder / "lines") : File();
    Arena arena;
    size_t files = 0;
    for (Batch batch; rows.read(batch, arena); arena.reset()) {
      TextBuilder text(arena);
      for (size_t row = 0; row < batch.rows; ++row) {
        const auto content = batch.columns[0].texts()[row];
        if (byLine) {
          text.append(content);
          text.append('\n');
        } else {
          const Path own = folder / fmt::format("{:08}", files++);
          std::filesystem::create_directory(own);
          writeFile(own / Path(batch.columns[1].texts()[row]).filename(), content);
        }
      }
      if (byLine) lines.write(text.view());
    }
    return folder;
  }

  const Task& task_;
  size_t first_, end_;
  NextBatch next_;
  Context& context_;
  std::optional<TemporaryFolder> copies_;
  std::shared_ptr<Loader> loader_;
};

}  // namespace

std::shared_ptr<Loader> feedLoader(const Task& task, size_t first, size_t end, NextBatch next, Context& context) {
  return std::make_shared<FeedLoader>(task, first, end, std::move(next), context);
}

}  // namespace drover::spark
