#include "engine/embedded/spool.h"

#include <algorithm>

namespace drover {

class Spool::Filler : public Writer {
 public:
  explicit Filler(Spool& spool) : spool_(spool) {}

  void beginSplit(size_t index) override {
    split_ = index;
    rowsOfSplit_ = 0;
  }
  void endSplit() override { flush(); }
  void finish() override { flush(); }

  void write(const Batch& batch) override {
    constexpr size_t kBlockBytes = 250 << 10, kBlockRows = 16 * kBatchRows;
    const size_t rows = std::min<uint64_t>(batch.rows, spool_.wanted_ - rowsOfSplit_);
    scratch_.reset();
    const RowEncoder encoder(batch.columns, rows, scratch_);
    for (size_t row = 0; row < rows; ++row) {
      pending_.add(encoder, row);
      if (pending_.bytes().size() >= kBlockBytes || pending_.rows() >= kBlockRows) flush();
    }
    rowsOfSplit_ += rows;
    spool_.rows_ += rows;
    if (rowsOfSplit_ == spool_.wanted_ && split_ == 0) spool_.isComplete_ = true;
  }

 private:
  void flush() {
    if (pending_.rows() == 0) return;
    RowBlock block = spool_.store_.put(pending_);
    const std::scoped_lock lock(spool_.mutex_);
    spool_.blocks_.emplace(split_, std::move(block));
  }

  Spool& spool_;
  BlockWriter pending_;
  Arena scratch_;
  size_t split_ = 0;
  uint64_t rowsOfSplit_ = 0;
};

// Each block is a split.
class Spool::Rows : public Source {
 public:
  explicit Rows(Spool& spool) : spool_(spool) {
    for (auto& [split, block] : spool.blocks_) blocks_.push_back(&block);
  }

  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }
  size_t splits() const override { return blocks_.size(); }
  uint64_t expectedRows() const override { return spool_.rows_; }
  double progress() const override { return next_ >= splits() ? 1 : static_cast<double>(next_) / splits(); }

 private:
  class Cursor : public Reader {
   public:
    explicit Cursor(Rows& rows) : rows_(rows) {}

    std::optional<size_t> nextSplit() override {
      BlockStore& store = rows_.spool_.store_;
      if (block_) store.release(*std::exchange(block_, nullptr));
      const size_t index = rows_.next_++;
      if (index >= rows_.blocks_.size()) return std::nullopt;
      block_ = rows_.blocks_[index];
      buffer_.reset();
      reader_ = {store.bytes(*block_, buffer_), block_->rows};
      return index;
    }

    bool read(Batch& batch, Arena& arena) override { return reader_.read(rows_.spool_.columns_, batch, arena); }

   private:
    Rows& rows_;
    RowBlock* block_ = nullptr;
    Arena buffer_;
    BlockReader reader_;
  };

  Spool& spool_;
  std::vector<RowBlock*> blocks_;
  std::atomic<size_t> next_ = 0;
};

std::unique_ptr<Sink::Writer> Spool::writer() { return std::make_unique<Filler>(*this); }

std::vector<PlacedBlock> Spool::placedBlocks() const {
  std::vector<PlacedBlock> placed;
  size_t firstRow = 0;
  for (const auto& [split, block] : blocks_) {
    placed.push_back({{block.inMemory.get(), block.size}, block.rows, std::exchange(firstRow, firstRow + block.rows)});
  }
  return placed;
}

std::unique_ptr<Source> Spool::source() { return std::make_unique<Rows>(*this); }

}  // namespace drover
