#include "engine/embedded/hash_join.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "engine/embedded/key_cells.h"
#include "engine/embedded/large_array.h"
#include "system/parallel.h"

namespace drover {
namespace {

constexpr size_t kAhead = 32;  // rows for which memory is fetched before it is needed

std::vector<Column> keyColumns(const Batch& batch, const std::vector<ExprPtr>& keys) {
  std::vector<Column> columns;
  for (const auto& key : keys) columns.push_back(batch.columns[key->as<op::ColumnAt>()->index]);
  return columns;
}

// The held rows, chained by the hashes of their keys. Rows count from 1.
class Index {
 public:
  Index(const Spool& rows, const std::vector<ExprPtr>& keys, MemoryBudget& budget)
      : spool_(rows), keys_(keys), blocks_(rows.placedBlocks()), share_(budget) {
    Arena arena;
    if (Batch batch; !blocks_.empty() && readerOf(0).read(rows.columns(), batch, arena)) {
      words_ = cellWordsFor(keyColumns(batch, keys), batch.rows, arena);
    }
  }

  // False if it does not fit.
  bool build(Context& context) {
    const size_t buckets = std::bit_ceil(rows() + rows() / 2 + 1), words = (rows() + 1) * (words_ + kLinkWords);
    if (rows() >= std::numeric_limits<uint32_t>::max() / 2 || !share_.take(8 * (buckets + words))) return false;
    mask_ = buckets - 1;
    buckets_.growTo(buckets);
    entries_.growTo(words);
    farKeys_.resize(blocks_.size());
    parallelFor(blocks_.size(), context.settings.threads, [&](size_t block) {
      context.checkCancelled();
      withCellWords(words_, [&]<size_t Words> { addBlock<Words>(block); });
    });
    return share_.take(farBytes_);
  }

  size_t rows() const { return spool_.rows(); }
  size_t words() const { return words_; }

  void expect(uint64_t hash) const { __builtin_prefetch(&buckets_[bucketOf(hash)]); }

  // The first row whose key may have this hash, or 0.
  uint32_t first(uint64_t hash) const {
    const uint64_t bucket = buckets_[bucketOf(hash)];
    return bucket & -static_cast<uint64_t>((bucket & marksOf(hash)) == marksOf(hash));
  }

  struct Link {
    const char* bytes;
    uint32_t next;
    bool isMatched;
  };
  uint64_t* key(size_t row) const { return &entries_[row * (words_ + kLinkWords)]; }
  Link& link(size_t row) const { return *reinterpret_cast<Link*>(key(row) + words_); }

 private:
  static constexpr size_t kLinkWords = sizeof(Link) / 8;

  BlockReader readerOf(size_t block) const { return {blocks_[block].bytes, blocks_[block].rows}; }
  size_t bucketOf(uint64_t hash) const { return (hash >> 32) & mask_; }

  // A bucket's upper half is a Bloom filter, so that most keys without a match never touch a row.
  static uint64_t marksOf(uint64_t hash) {
    return uint64_t{1} << (32 + (hash >> 22) % 32) | uint64_t{1} << (32 + (hash >> 27) % 32);
  }

  template <size_t Words>
  void addBlock(size_t block) {
    BlockReader reader = readerOf(block);
    size_t number = blocks_[block].firstRow;
    Arena arena;
    std::array<const char*, kBatchRows> starts{};
    for (Batch batch; reader.read(spool_.columns(), batch, arena, starts.data()); arena.reset()) {
      const auto columns = keyColumns(batch, keys_);
      const auto [cells, hashes] = makeCells(columns, batch.rows, Words, arena);
      for (size_t row = 0; row < batch.rows; ++row) {
        expect(hashes[std::min(row + kAhead, batch.rows - 1)]);
        keepCell<Words>(cells + row * Words, key(++number), farKeys_[block]);
        link(number) = {starts[row], 0, false};
        if (std::ranges::any_of(columns, [&](const Column& column) { return column.nulls[row]; })) continue;
        const std::atomic_ref bucket(buckets_[bucketOf(hashes[row])]);
        uint64_t before = bucket.load(std::memory_order_relaxed);
        while (!bucket.compare_exchange_weak(before, (before >> 32 << 32) | marksOf(hashes[row]) | number)) {
        }
        link(number).next = before;
      }
    }
    farBytes_ += farKeys_[block].capacity();
  }

  const Spool& spool_;
  const std::vector<ExprPtr>& keys_;
  std::vector<PlacedBlock> blocks_;
  Share share_;
  size_t words_ = 2;
  size_t mask_ = 0;
  LargeArray<uint64_t> buckets_;
  LargeArray<uint64_t> entries_;  // for each row, its key's cell and its Link
  std::vector<Arena> farKeys_;    // for each block
  std::atomic<size_t> farBytes_ = 0;
};

// The splits are those of the streamed input, and then one of the held rows that nothing matched.
class Joined : public Source {
 public:
  Joined(const Node& node, size_t side, const Spool& held, MemoryBudget& budget)
      : join_(*node.as<step::Join>()),
        holdsLeft_(side == 0),
        keepsHeld_(holdsLeft_ ? join_.keepsLeft : join_.keepsRight),
        keepsStreamed_(holdsLeft_ ? join_.keepsRight : join_.keepsLeft),
        heldTypes_(held.columns()),
        streamedTypes_(node.inputs[1 - side]->columns),
        nullRow_(heldTypes_.size() + Arena::kSlack, static_cast<char>(RowEncoder::kNull)),
        index_(held, holdsLeft_ ? join_.leftKeys : join_.rightKeys, budget) {}

  bool start(std::unique_ptr<Source>& streamed, Context& context) {
    if (!index_.build(context)) return false;
    streamed_ = std::move(streamed);
    return true;
  }

  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }
  size_t splits() const override { return std::max<size_t>(streamed_->splits(), 1); }
  uint64_t expectedRows() const override { return streamed_->expectedRows(); }
  double progress() const override { return streamed_->progress(); }

 private:
  class Cursor : public Reader {
   public:
    explicit Cursor(Joined& joined) : joined_(joined), index_(joined.index_), reader_(joined.streamed_->reader()) {}

    std::optional<size_t> nextSplit() override {
      if (state_ == Fresh) ++joined_.streaming_;
      if (state_ == Leftovers || state_ == Done) return std::nullopt;
      state_ = Streaming;
      if (const auto split = reader_->nextSplit()) {
        ++joined_.splitsTaken_;
        return split;
      }
      const bool isLast = --joined_.streaming_ == 0 && !joined_.hasEnded_.exchange(true);
      state_ = isLast && joined_.keepsHeld_ ? Leftovers : Done;
      return state_ == Leftovers ? std::optional<size_t>(joined_.splitsTaken_) : std::nullopt;
    }

    bool read(Batch& batch, Arena& arena) override {
      count_ = 0;
      if (state_ == Leftovers) findLeftovers();
      while (state_ == Streaming && count_ == 0 && (done_ < candidates_.size() || lookUpNextBatch())) {
        withCellWords(index_.words(), [&]<size_t Words> { findMatches<Words>(); });
      }
      if (count_ == 0) return false;
      batch.rows = count_;
      batch.columns.clear();
      for (const bool isLeft : {true, false}) {
        if (isLeft == joined_.holdsLeft_) {
          decodeRows({heldRows_.data(), count_}, joined_.heldTypes_, batch.columns, arena);
          continue;
        }
        for (size_t i = 0; i < joined_.streamedTypes_.size(); ++i) {
          batch.columns.push_back(state_ == Leftovers ? Column::make(joined_.streamedTypes_[i].kind(), count_, arena)
                                                      : input_.columns[i].gather({inputRows_.data(), count_}, arena));
        }
      }
      return true;
    }

   private:
    struct Candidate {
      uint32_t row;
      uint32_t held;  // the next to compare it with
    };

    bool lookUpNextBatch() {
      arena_.reset();
      if (!reader_->read(input_, arena_)) return false;
      const auto columns = keyColumns(input_, joined_.holdsLeft_ ? joined_.join_.rightKeys : joined_.join_.leftKeys);
      keys_ = makeCells(columns, input_.rows, index_.words(), arena_);
      auto* candidates = arena_.allocate<Candidate>(input_.rows + 1);
      const size_t keepsAll = joined_.keepsStreamed_;
      size_t count = 0;
      for (uint32_t row = 0; row < input_.rows; ++row) {
        index_.expect(keys_.hashes[std::min<size_t>(row + kAhead, input_.rows - 1)]);
        const uint32_t held = index_.first(keys_.hashes[row]);
        candidates[count] = {row, held};
        count += static_cast<size_t>(held != 0) | keepsAll;
      }
      candidates_ = {candidates, count};
      for (const auto& candidate : candidates_) __builtin_prefetch(index_.key(candidate.held));
      done_ = 0;
      return true;
    }

    // Goes on where it stopped when the last batch was full.
    template <size_t Words>
    void findMatches() {
      for (; done_ < candidates_.size() && count_ < kBatchRows; ++done_, hasMatched_ = false) {
        const uint32_t soon = candidates_[std::min(done_ + kAhead, candidates_.size() - 1)].held;
        __builtin_prefetch(index_.key(index_.link(soon).next));
        auto& [row, held] = candidates_[done_];
        for (; held != 0; held = index_.link(held).next) {
          if (!sameKey<Words>(keys_.cells + row * Words, index_.key(held))) continue;
          if (count_ == kBatchRows) return;
          hasMatched_ = true;
          if (joined_.keepsHeld_) std::atomic_ref(index_.link(held).isMatched).store(true, std::memory_order_relaxed);
          add(row, index_.link(held).bytes);
        }
        if (!hasMatched_ && joined_.keepsStreamed_) add(row, joined_.nullRow_.data());
      }
    }

    void findLeftovers() {
      while (leftoversSeen_ < index_.rows() && count_ < kBatchRows) {
        if (const auto& link = index_.link(++leftoversSeen_); !link.isMatched) add(0, link.bytes);
      }
    }

    void add(uint32_t inputRow, const char* heldRow) {
      inputRows_[count_] = inputRow;
      heldRows_[count_++] = heldRow;
    }

    Joined& joined_;
    const Index& index_;
    std::unique_ptr<Reader> reader_;
    enum { Fresh, Streaming, Leftovers, Done } state_ = Fresh;
    Arena arena_;
    Batch input_;
    KeyCells keys_{};
    std::span<Candidate> candidates_;
    size_t done_ = 0;
    bool hasMatched_ = false;  // the candidate at hand
    size_t leftoversSeen_ = 0;
    size_t count_ = 0;
    std::array<uint32_t, kBatchRows> inputRows_{};
    std::array<const char*, kBatchRows> heldRows_{};
  };

  const step::Join& join_;
  bool holdsLeft_;
  bool keepsHeld_;
  bool keepsStreamed_;
  const std::vector<Type>& heldTypes_;
  const std::vector<Type>& streamedTypes_;
  std::string nullRow_;
  Index index_;
  std::unique_ptr<Source> streamed_;
  std::atomic<size_t> streaming_ = 0;  // readers that have begun and not come to the end
  std::atomic<size_t> splitsTaken_ = 0;
  std::atomic<bool> hasEnded_ = false;
};

}  // namespace

std::unique_ptr<Source> joinInMemory(const Node& node, size_t side, const Spool& held,
                                     std::unique_ptr<Source>& streamed, MemoryBudget& budget, Context& context) {
  if (held.hasSpilled()) return nullptr;
  auto joined = std::make_unique<Joined>(node, side, held, budget);
  return joined->start(streamed, context) ? std::move(joined) : nullptr;
}

}  // namespace drover
