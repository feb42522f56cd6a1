#include "engine/embedded/sort_input.h"

#include <algorithm>
#include <bit>
#include <queue>

namespace drover {
namespace {

constexpr char kNull = 0, kEnd = 1, kEscape = 2;
constexpr uint64_t kMostRemembered = 100'000;  // keys that a thread keeps, to drop rows that a LIMIT will not want

// As few bytes as the number needs, after one for its sign and their count.
char* putNumber(int64_t number, char* at) {
  const int64_t sign = number >> 63;
  const int count = (std::bit_width(static_cast<uint64_t>(number ^ sign)) + 7) / 8;
  *at++ = static_cast<char>(0x80 + (count ^ sign));
  const uint64_t bytes = std::byteswap(std::rotr(static_cast<uint64_t>(number), 8 * count));
  std::memcpy(at, &bytes, 8);
  return at + count;
}

// Looks at 8 bytes at a time.
bool needsEscapes(const char* at, const char* end) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  uint64_t found = 0;
  for (; at < end; at += 8) {
    uint64_t word;
    std::memcpy(&word, at, 8);
    if (end - at < 8) word |= ~uint64_t{0} << (8 * (end - at));
    found |= (word - kOnes * (kEscape + 1)) & ~word & (kOnes << 7);
  }
  return found != 0;
}

char* putBytes(std::string_view bytes, char* at) {
  if (char* end = copyWithOverrun(bytes, at); !needsEscapes(at, end)) [[likely]] {
    at = end;
  } else {
    for (const char byte : bytes) {
      if (static_cast<uint8_t>(byte) <= kEscape) *at++ = kEscape;
      *at++ = byte;
    }
  }
  *at = kEnd;
  return at + 1;
}

void putKey(const Column& column, size_t row, bool descending, TextBuilder& key) {
  char* const start = key.reserve((isHeldAsBytes(column.kind) ? 2 * column.texts()[row].size() : 0) + 2 * kOverrun);
  char* end = start;
  if (column.nulls[row]) {
    *end++ = kNull;
  } else if (isHeldAsBytes(column.kind)) {
    end = putBytes(column.texts()[row], start);
  } else if (column.kind == Kind::Long) {
    end = putNumber(column.as<int64_t>()[row], start);
  } else {
    end = putNumber(column.kind == Kind::Int ? column.as<int32_t>()[row] : column.as<uint8_t>()[row], start);
  }
  for (char* at = start; descending && at < end; at += 16) {
    for (int i = 0; i < 16; ++i) at[i] = static_cast<char>(~at[i]);
  }
  key.advance(end - start);
}

std::vector<Type> withKey(std::vector<Type> columns) {
  columns.insert(columns.begin(), Kind::Bytes);
  return columns;
}

}  // namespace

class SortInput::Keyer : public Writer {
 public:
  explicit Keyer(SortInput& input) : input_(input), writer_(input.spool_.writer()) {}

  void beginSplit(size_t index) override { writer_->beginSplit(index); }
  void endSplit() override { writer_->endSplit(); }
  void finish() override { writer_->finish(); }

  void write(const Batch& batch) override {
    arena_.reset();
    keyed_.rows = batch.rows;
    keyed_.columns.assign(1, keysOf(batch));
    keyed_.columns.append_range(batch.columns);
    if (input_.wanted_ <= kMostRemembered) dropUnwanted();
    writer_->write(keyed_);
  }

 private:
  Column keysOf(const Batch& batch) {
    std::vector<std::pair<Column, bool>> columns;
    for (const auto& key : input_.keys_) {
      columns.emplace_back(batch.columns[key.value->as<op::ColumnAt>()->index], key.descending);
    }
    const Column keys = Column::uninitialised(Kind::Bytes, batch.rows, arena_);
    TextBuilder key(arena_);
    for (size_t row = 0; row < batch.rows; ++row) {
      for (const auto& [column, descending] : columns) putKey(column, row, descending, key);
      keys.set(row, key.finish());
    }
    return keys;
  }

  void dropUnwanted() {
    auto* kept = arena_.allocate<uint32_t>(keyed_.rows);
    size_t count = 0;
    for (uint32_t row = 0; row < keyed_.rows && input_.wanted_ > 0; ++row) {
      const std::string_view key = keyed_.columns[0].texts()[row];
      if (least_.size() == input_.wanted_) {
        if (key >= least_.top()) continue;
        least_.pop();
      }
      least_.emplace(key);
      kept[count++] = row;
    }
    keyed_.rows = count;
    for (auto& column : keyed_.columns) column = column.gather({kept, count}, arena_);
  }

  const SortInput& input_;
  std::unique_ptr<Writer> writer_;
  std::priority_queue<std::string> least_;
  Batch keyed_;
  Arena arena_;
};

SortInput::SortInput(const Node& node, MemoryBudget& budget, uint64_t wanted)
    : keys_(node.as<step::Sort>()->keys), wanted_(wanted), spool_(withKey(node.columns), budget) {}

std::unique_ptr<Sink::Writer> SortInput::writer() { return std::make_unique<Keyer>(*this); }

}  // namespace drover
