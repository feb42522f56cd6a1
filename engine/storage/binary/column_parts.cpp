// Gathers rows into parts, in order if asked. Whichever thread fills a part writes it, while the others go on.
#include <deque>
#include <mutex>

#include "engine/storage/binary/column_files.h"
#include "engine/storage/io/part_files.h"
#include "engine/storage/io/sequencer.h"
#include "engine/storage/tables/fit.h"
#include "system/parallel.h"

namespace drover {
namespace {

// Small parts at first, so that all threads share a modest result.
constexpr uint64_t kSmallestPart = 8 << 20, kLargestPart = 128 << 20;
constexpr size_t kPieceBytes = 1 << 20;

// Batches that own their bytes.
struct Piece {
  Arena arena;
  std::vector<Batch> batches;
  size_t bytes = 0;

  void add(const Batch& batch) {
    for (size_t first = 0; first < batch.rows; first += kBatchRows) {
      Batch& copy = batches.emplace_back();
      copy.rows = std::min(kBatchRows, batch.rows - first);
      for (const Column& original : batch.columns) {
        const Column& column = copy.columns.emplace_back(original.from(first).copy(copy.rows, arena));
        bytes += sizeof(Column) + copy.rows * (slotWidth(column.kind) + 1);
        for (size_t row = 0; isHeldAsBytes(column.kind) && row < copy.rows; ++row) bytes += column.texts()[row].size();
      }
    }
  }
};

struct Part {
  size_t number = 0;
  std::vector<Piece> pieces;
  size_t bytes = 0;
};

class ColumnSink : public Sink {
 public:
  ColumnSink(const StoreRequest& request, std::string_view ending, ColumnFileWriter write, const Settings& settings)
      : folder_(request.folder),
        ordered_(request.ordered),
        ending_(ending),
        write_(std::move(write)),
        threads_(settings.threads),
        largestPart_(std::clamp(settings.memory / 8 / (threads_ + 1), kSmallestPart, kLargestPart)),
        sequencer_(largestPart_) {}

  std::unique_ptr<Writer> writer() override { return std::make_unique<ColumnWriter>(*this); }
  void abandon() override { sequencer_.abandon(); }

  void finish() override {
    if (filling_.number == 0 || !filling_.pieces.empty()) full_.push_back(std::move(filling_));
    parallelFor(full_.size(), threads_, [&](size_t i) { writePart(full_[i]); });
    markSuccess(folder_);
  }

 private:
  class ColumnWriter : public SequencedWriter {
   public:
    explicit ColumnWriter(ColumnSink& sink) : SequencedWriter(sink.sequencer_, sink.ordered_), sink_(sink) {}

    void write(const Batch& batch) override {
      piece_.add(batch);
      if (piece_.bytes < kPieceBytes) return;
      flush();
      // The writer that all others wait for leaves the parts to them, as long as they keep up.
      sink_.writeFullParts(isOrdered() && hasTurn() ? sink_.threads_ - 1 : 0);
    }

    // Others may wait for this split's end, so that comes first.
    void endSplit() override {
      if (isOrdered()) flush();
      SequencedWriter::endSplit();
      sink_.writeFullParts(0);
    }

    void finish() override { flush(); }

   private:
    void flush() {
      if (piece_.batches.empty()) return;
      const size_t bytes = piece_.arena.capacity();
      add(bytes, [&sink = sink_, piece = std::move(piece_)]() mutable { sink.append(std::move(piece)); });
      piece_ = sink_.takeSpare();
    }

    ColumnSink& sink_;
    Piece piece_;
  };

  // In the sequencer's order.
  void append(Piece piece) {
    filling_.bytes += piece.bytes;
    if (piece.bytes * 3 > piece.arena.capacity()) {
      filling_.pieces.push_back(std::move(piece));
    } else {  // most of its memory is unused
      if (filling_.pieces.empty() || filling_.pieces.back().bytes >= kPieceBytes)
        filling_.pieces.push_back(takeSpare());
      for (const Batch& batch : piece.batches) filling_.pieces.back().add(batch);
      const std::scoped_lock lock(mutex_);
      spares_.push_back(std::move(piece));
    }
    if (filling_.bytes < std::min(largestPart_, kSmallestPart * (1 + filling_.number / threads_))) return;
    const std::scoped_lock lock(mutex_);
    full_.push_back(std::exchange(filling_, {filling_.number + 1}));
  }

  void writeFullParts(size_t left) {
    std::unique_lock lock(mutex_);
    while (full_.size() > left) {
      Part part = std::move(full_.front());
      full_.pop_front();
      lock.unlock();
      writePart(part);
      lock.lock();
      std::ranges::move(part.pieces, std::back_inserter(spares_));
    }
  }

  void writePart(Part& part) const {
    std::vector<Batch> batches;
    for (Piece& piece : part.pieces) std::ranges::move(piece.batches, std::back_inserter(batches));
    write_(folder_ / partName(part.number, ending_), batches);
  }

  // Fresh memory costs more to touch than to fill.
  Piece takeSpare() {
    const std::scoped_lock lock(mutex_);
    if (spares_.empty()) return {};
    Piece piece{std::move(spares_.back().arena)};
    spares_.pop_back();
    piece.arena.reset();
    return piece;
  }

  const Path folder_;
  const bool ordered_;
  const std::string_view ending_;
  const ColumnFileWriter write_;
  const unsigned threads_;
  const uint64_t largestPart_;
  Sequencer sequencer_;
  Part filling_;
  std::mutex mutex_;
  std::deque<Part> full_;
  std::vector<Piece> spares_;
};

}  // namespace

std::unique_ptr<Sink> writeColumnFiles(const ColumnFormat& format, const StoreRequest& request,
                                       const std::vector<TableField>& fields, std::string_view compression,
                                       Context& context) {
  if (compression.empty()) compression = propertyOf(context.settings, format.compressionProperty);
  auto sink = std::make_unique<ColumnSink>(request, format.ending, format.writer(fields, compression, context),
                                           context.settings);
  return fitRows(std::move(sink), request.row, fields, std::nullopt);
}

}  // namespace drover
