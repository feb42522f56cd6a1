#include "engine/embedded/sorting.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>

#include "engine/embedded/large_array.h"
#include "system/parallel.h"

namespace drover {
namespace {

// `hi` is a word of the key. `lo` is the row's block and its offset there, which also tells its place in the input.
using Entry = hwy::uint128_t;
using Entries = std::span<Entry>;

constexpr size_t kSplitRows = 4 * kBatchRows;
constexpr size_t kLargeRun = 8 * kSplitRows;  // entries that are worth the work of all threads

void sortAlone(Entries entries) {
  if (entries.size() > 16) return hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
  std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.hi, entry.lo); });
}

// Halves the entries around their median until there is a part for each thread.
void sortTogether(Entries entries, unsigned threads) {
  std::vector<Entries> parts{entries};
  while (parts.size() < threads && parts[0].size() > kLargeRun) {
    std::vector<Entries> halves(2 * parts.size());
    parallelFor(parts.size(), threads, [&](size_t i) {
      const size_t half = parts[i].size() / 2;
      hwy::VQSelect(parts[i].data(), parts[i].size(), half, hwy::SortAscending());
      halves[2 * i] = parts[i].first(half);
      halves[2 * i + 1] = parts[i].subspan(half);
    });
    parts = std::move(halves);
  }
  parallelFor(parts.size(), threads, [&](size_t i) { sortAlone(parts[i]); });
}

// The entries around one that have its word.
Entries runAround(Entries sorted, size_t index) {
  return std::ranges::equal_range(sorted, sorted[index].hi, {}, &Entry::hi);
}

class Sorted : public Source {
 public:
  Sorted(const Spool& rows, MemoryBudget& budget)
      : types_(std::span(rows.columns()).subspan(1)), spool_(rows), blocks_(rows.placedBlocks()), share_(budget) {}

  bool start(Context& context) {
    if (!share_.take(spool_.rows() * sizeof(Entry))) return false;
    entries_.growTo(spool_.rows());
    const unsigned threads = context.settings.threads;
    parallelFor(blocks_.size(), threads, [&](size_t block) { addBlock(block); });
    const Entries all(entries_.data(), spool_.rows());
    sortTogether(all, threads);
    for (std::vector<Part> todo{{all, 0}}; !todo.empty();) {
      context.checkCancelled();
      cutSplit(todo, threads);
    }
    return true;
  }

  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }
  size_t splits() const override { return splits_.size(); }
  uint64_t expectedRows() const override { return spool_.rows(); }
  double progress() const override { return next_ >= splits() ? 1 : static_cast<double>(next_) / splits(); }

 private:
  // Entries that are sorted by their keys up to the word at `offset`.
  struct Part {
    Entries entries;
    size_t offset;
  };

  class Cursor : public Reader {
   public:
    explicit Cursor(Sorted& sorted) : sorted_(sorted) {}

    std::optional<size_t> nextSplit() override {
      const size_t index = sorted_.next_++;
      if (index >= sorted_.splits_.size()) return std::nullopt;
      sorted_.breakTies(sorted_.splits_[index]);
      left_ = sorted_.splits_[index].entries;
      return index;
    }

    bool read(Batch& batch, Arena& arena) override {
      if (left_.empty()) return false;
      batch.rows = std::min(left_.size(), kBatchRows);
      const std::span rows(arena.allocate<const char*>(batch.rows), batch.rows);
      for (size_t i = 0; i < rows.size(); ++i) rows[i] = sorted_.keyOf(left_[i]).end();
      left_ = left_.subspan(rows.size());
      batch.columns.clear();
      decodeRows(rows, sorted_.types_, batch.columns, arena);
      return true;
    }

   private:
    Sorted& sorted_;
    Entries left_;
  };

  std::string_view keyOf(const Entry& entry) const {
    const char* row = blocks_[entry.lo >> 32].bytes.data() + static_cast<uint32_t>(entry.lo);
    return takeBytes(row);
  }

  static uint64_t wordOf(std::string_view key, size_t offset) {
    uint64_t word;
    std::memcpy(&word, key.data() + offset, 8);
    return std::byteswap(word) & (~uint64_t{0} << (64 - 8 * std::min<size_t>(key.size() - offset, 8)));
  }

  void loadWords(Entries entries, size_t offset) const {
    for (Entry& entry : entries) entry.hi = wordOf(keyOf(entry), offset);
  }

  // Since no key starts another, keys that tie up to the end of one are equal.
  bool keysGoOn(Entries run, size_t offset) const { return keyOf(run[0]).size() > offset + 8; }

  void addBlock(size_t block) {
    const auto& [bytes, rows, firstRow] = blocks_[block];
    BlockReader reader(bytes, rows);
    Entry* entry = &entries_[firstRow];
    Arena arena;
    std::array<const char*, kBatchRows> starts{};
    for (Batch batch; reader.read(spool_.columns(), batch, arena, starts.data()); arena.reset()) {
      for (size_t row = 0; row < batch.rows; ++row, ++entry) {
        entry->lo = block << 32 | (starts[row] - bytes.data());
        entry->hi = wordOf(batch.columns[0].texts()[row], 0);
      }
    }
  }

  // Cuts the next split from the last part, so that no tie spans two splits. A large tie becomes a part of its own.
  void cutSplit(std::vector<Part>& todo, unsigned threads) {
    const auto [entries, offset] = todo.back();
    if (entries.empty()) return todo.pop_back();
    size_t count = std::min(kSplitRows, entries.size());
    const Entries run = runAround(entries, count - 1);
    const size_t before = run.data() - entries.data();
    if (keysGoOn(run, offset)) count = run.size() > kLargeRun && before > 0 ? before : before + run.size();
    todo.back().entries = entries.subspan(count);
    if (count <= kLargeRun || before > 0) return splits_.push_back({entries.first(count), offset});
    parallelFor((count + kSplitRows - 1) / kSplitRows, threads, [&](size_t i) {
      loadWords(run.subspan(i * kSplitRows, std::min(kSplitRows, count - i * kSplitRows)), offset + 8);
    });
    sortTogether(run, threads);
    todo.push_back({run, offset + 8});
  }

  // A word at a time for all ties, so that many rows are fetched from memory at once.
  void breakTies(const Part& split) const {
    std::vector<Entries> sorted{split.entries}, ties;
    for (size_t offset = split.offset; !sorted.empty(); offset += 8) {
      ties.clear();
      for (const Entries entries : sorted) {
        for (size_t start = 0, end = 1; start < entries.size(); start = end++) {
          while (end < entries.size() && entries[end].hi == entries[start].hi) ++end;
          if (end - start > 1) ties.push_back(entries.subspan(start, end - start));
        }
      }
      std::erase_if(ties, [&](Entries run) { return !keysGoOn(run, offset); });
      for (const Entries run : ties) loadWords(run, offset + 8);
      for (const Entries run : ties) sortAlone(run);
      sorted.swap(ties);
    }
  }

  std::span<const Type> types_;
  const Spool& spool_;
  std::vector<PlacedBlock> blocks_;
  Share share_;
  LargeArray<Entry> entries_;
  std::vector<Part> splits_;
  std::atomic<size_t> next_ = 0;
};

}  // namespace

std::unique_ptr<Source> sortInMemory(const Spool& keyedRows, MemoryBudget& budget, Context& context) {
  if (keyedRows.hasSpilled()) return nullptr;
  auto sorted = std::make_unique<Sorted>(keyedRows, budget);
  return sorted->start(context) ? std::move(sorted) : nullptr;
}

}  // namespace drover
