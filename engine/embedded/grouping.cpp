#include "engine/embedded/grouping.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <set>

#include "diagnostics/error.h"
#include "engine/plan/evaluate/evaluator.h"
#include "engine/values/print.h"

namespace drover {
namespace {

constexpr size_t kFoldedBytes = 128 << 20;  // a thread's own table
constexpr size_t kGroupedBytes = 16 << 20;  // a partition is dealt out again above this, to stay in the cache
constexpr size_t kSortedRows = 16 << 10;    // up to here, all partitions are grouped together and sorted
constexpr size_t kBytesPerGroupedRow = 64;  // in a GroupTable, beside the row's own
constexpr unsigned kDeepestDeal = 6;

size_t bytesToGroup(const Partition& partition) { return partition.bytes + partition.rows * kBytesPerGroupedRow; }

// Hands out splits, and lets only the earliest two that are being read build bags that need more than one thread's
// memory. They never wait for a later split, so neither does a sink that keeps order.
class Turns {
 public:
  static constexpr size_t kLargeAtOnce = 2;

  size_t take() {
    const std::scoped_lock lock(mutex_);
    open_.insert(next_);
    return next_++;
  }

  void end(size_t split) {
    const std::scoped_lock lock(mutex_);
    open_.erase(split);
    ended_.notify_all();
  }

  void awaitRoom(size_t split) {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return std::cmp_less(std::distance(open_.begin(), open_.find(split)), kLargeAtOnce); });
  }

  size_t taken() const { return next_; }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::set<size_t> open_;
  std::atomic<size_t> next_ = 0;
};

}  // namespace

class Grouping::Folder : public Writer {
 public:
  explicit Folder(Grouping& grouping)
      : grouping_(grouping),
        table_(grouping.shape_),
        dealer_(grouping.shape_.keys.size(), grouping.store_, grouping.partitions_) {
    ++grouping_.budget_.foldingTables;
  }
  ~Folder() override { --grouping_.budget_.foldingTables; }

  void beginSplit(size_t index) override { split_ = index; }

  void write(const Batch& batch) override {
    rows_.rows = batch.rows;
    rows_.columns.clear();
    for (const size_t column : grouping_.taken_) rows_.columns.push_back(batch.columns[column]);
    if (grouping_.shape_.collects()) return dealer_.deal(rows_, split_);
    table_.add(rows_);
    if (table_.bytes() > std::min(kFoldedBytes, grouping_.memory_ / 6 / grouping_.budget_.foldingTables)) dealTable();
  }

  void finish() override {
    dealTable();
    dealer_.finish();
  }

 private:
  void dealTable() {
    for (Arena arena; table_.read(rows_, arena); arena.reset()) dealer_.deal(rows_, 0);
    table_.clear();
  }

  Grouping& grouping_;
  GroupTable table_;
  Dealer dealer_;
  Batch rows_;
  size_t split_ = 0;
};

// Each partition is a split.
class Grouping::Groups : public Source {
 public:
  explicit Groups(Grouping& grouping) : grouping_(grouping), partitions_(std::move(grouping.partitions_.all)) {
    for (const auto& partition : partitions_) rows_ += partition.rows;
    size_t bytes = 0;
    for (const auto& partition : partitions_) bytes += partition.bytes;
    sorted_ = rows_ <= kSortedRows && bytes <= kGroupedBytes / 2;
    for (; sorted_ && partitions_.size() > 1; partitions_.pop_back()) partitions_[0].add(std::move(partitions_.back()));
    // The largest first, so that no thread is left with it at the end.
    std::ranges::stable_sort(partitions_, std::greater(), &Partition::bytes);
  }

  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }
  size_t splits() const override { return partitions_.size(); }
  uint64_t expectedRows() const override { return rows_; }
  double progress() const override { return std::min(1.0, static_cast<double>(turns_.taken()) / splits()); }

 private:
  class Cursor : public Reader {
   public:
    explicit Cursor(Groups& groups)
        : groups_(groups),
          grouping_(groups.grouping_),
          reader_(grouping_.store_, grouping_.dealtShape_.inputColumns()),
          table_(grouping_.dealtShape_) {}

    ~Cursor() override {
      if (split_) groups_.turns_.end(*split_);
    }

    std::optional<size_t> nextSplit() override {
      if (split_) groups_.turns_.end(*split_);
      split_ = groups_.turns_.take();
      if (*split_ >= groups_.partitions_.size()) return std::nullopt;
      waiting_.push_back(std::move(groups_.partitions_[*split_]));
      return split_;
    }

    bool read(Batch& batch, Arena& arena) override {
      while (!table_.read(batch, arena)) {
        for (auto& block : current_.blocks) grouping_.store_.release(block);
        if (waiting_.empty()) return false;
        current_ = std::move(waiting_.back());
        waiting_.pop_back();
        table_.clear();
        if (!dealAgain()) group();
      }
      return true;
    }

   private:
    void group() {
      if (grouping_.shape_.collects()) {
        reader_.loadInOrder(current_, [&](const Batch& batch) { table_.add(batch); });
      } else {
        reader_.stream(current_, [&](const Batch& batch, size_t) { table_.add(batch); });
      }
      if (groups_.sorted_) table_.sortByKey();
    }

    bool dealAgain() {
      // Building bags takes a second copy of them, and computing on them some more.
      const size_t room = std::min(grouping_.memory_ / 2 / grouping_.threads_, kLargestBag);
      const size_t bytes = bytesToGroup(current_);
      if (bytes <= std::min(4 * kGroupedBytes, room / 2) || groups_.sorted_) return false;
      if (const auto key = current_.depth > 0 ? onlyKey() : std::nullopt; key || current_.depth == kDeepestDeal) {
        if (bytes <= room || !grouping_.shape_.collects()) return false;
        if (bytes > std::min(grouping_.memory_ / 2 / Turns::kLargeAtOnce, kLargestBag)) {
          throw tooLarge(key.value_or("(several)"));
        }
        groups_.turns_.awaitRoom(*split_);
        return false;
      }
      Partitions parts(std::bit_ceil(std::clamp<size_t>(bytes / std::min(kGroupedBytes, room / 4), 16, 256)),
                       current_.depth + 1);
      Dealer dealer(grouping_.shape_.keys.size(), grouping_.store_, parts);
      reader_.stream(current_, [&](const Batch& batch, size_t split) { dealer.deal(batch, split); });
      dealer.finish();
      for (auto& part : parts.all) {
        if (part.rows > 0) waiting_.push_back(std::move(part));
      }
      return true;
    }

    // The key as text, if all rows of the partition have the same.
    std::optional<std::string> onlyKey() {
      GroupTable keys({grouping_.shape_.keys});
      reader_.stream(current_, [&](const Batch& batch, size_t) {
        if (keys.groups() <= 1) keys.add(batch);
      });
      Batch batch;
      Arena arena;
      if (keys.groups() > 1 || !keys.read(batch, arena)) return std::nullopt;
      std::string text;
      for (const auto& column : batch.columns) text += (text.empty() ? "" : ",") + toText(column.value(0));
      return batch.columns.empty() ? "all" : "(" + text + ")";
    }

    Error tooLarge(const std::string& key) const {
      return {Fault::Data,
              fmt::format("the bag for the key {} has {} tuples and {} MB, which is more than fits in memory", key,
                          current_.rows, current_.bytes >> 20),
              grouping_.node_.span,
              "use the bag only in COUNT, SUM, AVG, MIN or MAX, group by a finer key, or raise the memory setting"};
    }

    Groups& groups_;
    Grouping& grouping_;
    PartitionReader reader_;
    GroupTable table_;
    std::vector<Partition> waiting_;
    Partition current_;
    std::optional<size_t> split_;
  };

  Grouping& grouping_;
  std::vector<Partition> partitions_;
  uint64_t rows_ = 0;
  bool sorted_ = false;
  Turns turns_;
};

Grouping::Grouping(const Node& node, MemoryBudget& budget, const Settings& settings)
    : node_(node),
      memory_(settings.memory),
      threads_(settings.threads),
      budget_(budget),
      store_(budget),
      partitions_(std::bit_ceil(std::max(64U, 4 * settings.threads)), 0) {
  const auto& group = *node.as<step::Group>();
  for (const auto& key : group.keys[0]) {
    shape_.keys.push_back(key->type);
    taken_.push_back(key->as<op::ColumnAt>()->index);
  }
  for (const auto& measure : group.measures) {
    shape_.ops.push_back(measure.op);
    shape_.values.push_back(measure.value->type);
    taken_.push_back(measure.value->as<op::ColumnAt>()->index);
  }
  dealtShape_ = shape_.collects() ? shape_ : shape_.merging();
}

std::unique_ptr<Sink::Writer> Grouping::writer() { return std::make_unique<Folder>(*this); }

std::unique_ptr<Source> Grouping::source() { return std::make_unique<Groups>(*this); }

}  // namespace drover
