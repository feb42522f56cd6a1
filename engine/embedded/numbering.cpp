#include "engine/embedded/numbering.h"

#include <algorithm>
#include <functional>
#include <mutex>

#include "engine/embedded/relay.h"
#include "engine/plan/evaluate/row_order.h"

namespace drover {
namespace {

// Shows every batch to `change`, in order and one at a time. What readers then do with the batches is parallel again.
class InOrder : public Relay {
 public:
  using Change = std::function<void(Batch&, Arena&)>;

  InOrder(std::unique_ptr<Source> rows, Change change) : Relay(std::move(rows)), change_(std::move(change)) {}

  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }

 private:
  class Cursor : public Reader {
   public:
    explicit Cursor(InOrder& source) : source_(source), reader_(source.rows_->reader()) {}

    std::optional<size_t> nextSplit() override {
      arena_.reset();
      batches_.clear();
      next_ = 0;
      const std::scoped_lock lock(source_.mutex_);
      const auto split = reader_->nextSplit();
      for (Batch batch; split && reader_->read(batch, arena_);) {
        source_.change_(batch, arena_);
        if (batch.rows > 0) batches_.push_back(batch);
      }
      return split;
    }

    bool read(Batch& batch, Arena&) override {
      if (next_ == batches_.size()) return false;
      batch = batches_[next_++];
      return true;
    }

   private:
    InOrder& source_;
    std::unique_ptr<Reader> reader_;
    Arena arena_;
    std::vector<Batch> batches_;
    size_t next_ = 0;
  };

  Change change_;
  std::mutex mutex_;
};

class Ranker {
 public:
  explicit Ranker(const step::Rank& rank) : dense_(rank.dense) {
    for (const auto& tie : rank.ties) ties_.push_back(tie->as<op::ColumnAt>()->index);
  }

  void addRanks(Batch& batch, Arena& arena) {
    const Column ranks = Column::uninitialised(Kind::Long, batch.rows, arena);
    for (size_t row = 0; row < batch.rows; ++row) {
      ++seen_;
      if (!tiesWithPrevious(batch, row)) rank_ = dense_ ? rank_ + 1 : seen_;
      ranks.set(row, rank_);
    }
    lastRow_.reset();
    last_.clear();
    for (const size_t tie : ties_) last_.push_back(batch.columns[tie].from(batch.rows - 1).copy(1, lastRow_));
    batch.columns.insert(batch.columns.begin(), ranks);
  }

 private:
  bool tiesWithPrevious(const Batch& batch, size_t row) const {
    if (ties_.empty() || seen_ == 1) return false;
    for (size_t i = 0; i < ties_.size(); ++i) {
      const Column& column = batch.columns[ties_[i]];
      if ((row == 0 ? compareKeys(column, 0, last_[i], 0) : compareKeys(column, row, column, row - 1)) != 0)
        return false;
    }
    return true;
  }

  bool dense_;
  std::vector<size_t> ties_;
  int64_t seen_ = 0;
  int64_t rank_ = 0;
  std::vector<Column> last_;
  Arena lastRow_;
};

}  // namespace

std::unique_ptr<Source> limitRows(std::unique_ptr<Source> rows, uint64_t count) {
  return std::make_unique<InOrder>(std::move(rows), [count](Batch& batch, Arena&) mutable {
    batch.rows = std::min<uint64_t>(batch.rows, count);
    count -= batch.rows;
  });
}

std::unique_ptr<Source> rankRows(std::unique_ptr<Source> rows, const step::Rank& rank) {
  return std::make_unique<InOrder>(
      std::move(rows),
      [ranker = std::make_shared<Ranker>(rank)](Batch& batch, Arena& arena) { ranker->addRanks(batch, arena); });
}

}  // namespace drover
