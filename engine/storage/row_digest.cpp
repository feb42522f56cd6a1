#include "engine/storage/row_digest.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "engine/values/text.h"

namespace drover {
namespace {

// A run of rows is a polynomial in their hashes, modulo this prime and at two points, so runs can be hashed apart
// and joined. At the point 1 that is a sum, for which order counts for nothing.
constexpr uint64_t kPrime = (uint64_t{1} << 61) - 1;
using Lanes = std::array<uint64_t, 2>;
constexpr Lanes kOrderedPoints = {0x0b4f1d39a7c2e685, 0x15d8c3f06e91a2b7}, kUnorderedPoints = {1, 1};

// a * b + c, where all are below 2^61.
uint64_t multiplyAdd(uint64_t a, uint64_t b, uint64_t c) {
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  const uint64_t sum = (static_cast<uint64_t>(product) & kPrime) + static_cast<uint64_t>(product >> 61) + c;
  const uint64_t folded = (sum & kPrime) + (sum >> 61);
  return folded >= kPrime ? folded - kPrime : folded;
}

uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = multiplyAdd(base, base, 0)) {
    if (exponent % 2 == 1) result = multiplyAdd(result, base, 0);
  }
  return result;
}

// Both halves of the product, and the factors too, so that a zero loses nothing.
[[gnu::always_inline]] inline uint64_t mix(uint64_t hash, uint64_t first, uint64_t second) {
  const uint64_t a = first ^ 0xd6e8feb86659fd93, b = second ^ hash ^ 0xa0761d6478bd642f;
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return (static_cast<uint64_t>(product) + a) ^ (static_cast<uint64_t>(product >> 64) + b);
}

// The kind keeps null apart from zero.
uint64_t label(Kind kind, size_t size = 0) { return (size << 8 | static_cast<uint64_t>(kind)) * 0x9e3779b97f4a7c15; }

uint64_t hashWord(uint64_t hash, Kind kind, uint64_t word) { return mix(hash + label(kind), word, 0); }

[[gnu::always_inline]] inline uint64_t hashBytes(uint64_t hash, Kind kind, std::string_view bytes) {
  const size_t size = bytes.size();
  const auto word = [&](size_t at) { return loadUnaligned<uint64_t>(bytes.data() + at); };
  hash += label(kind, size);
  if (size <= 8) return mix(hash, size == 0 ? 0 : loadFewBytes(bytes.data(), size), 0);
  if (size <= 16) return mix(hash, word(0), word(size - 8));
  if (size <= 32) return mix(mix(hash, word(0), word(8)), word(size - 16), word(size - 8));
  return mix(hash, XXH3_64bits(bytes.data(), size), 0);
}

// Containers are walked because equal ones can differ in their bytes.
uint64_t hashValue(uint64_t hash, Value value) {
  if (!isHeldAsBytes(value.kind())) return hashWord(hash, value.kind(), value.bits());
  if (!isContainer(value.kind())) return hashBytes(hash, value.kind(), value.bytes());
  uint64_t members = 0;
  for (const Value member : value.members()) members = hashValue(members, member);
  return hashWord(hash, value.kind(), members);
}

void hashColumn(const Column& column, std::span<uint64_t> hashes) {
  const auto each = [hashes, nulls = column.nulls](auto hashRow) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = nulls[row] ? hashWord(hashes[row], Kind::Null, 0) : hashRow(hashes[row], row);
    }
  };
  const Kind kind = column.kind;
  const char* const data = column.as<char>();
  if (kind == Kind::CharArray || kind == Kind::Bytes) {
    each([kind, texts = column.texts()](uint64_t hash, size_t row) { return hashBytes(hash, kind, texts[row]); });
  } else if (kind == Kind::Long || kind == Kind::Double) {
    each([=](uint64_t hash, size_t row) { return hashWord(hash, kind, loadUnaligned<uint64_t>(data + 8 * row)); });
  } else if (kind == Kind::Int || kind == Kind::Float) {
    each([=](uint64_t hash, size_t row) { return hashWord(hash, kind, loadUnaligned<uint32_t>(data + 4 * row)); });
  } else {
    each([&](uint64_t hash, size_t row) { return hashValue(hash, column.value(row)); });
  }
}

struct Run {
  size_t split = 0;
  uint64_t rows = 0;
  Lanes lanes{};
};

class DigestSink : public Sink {
 public:
  DigestSink(std::unique_ptr<Sink> sink, bool ordered, std::vector<bool> ignored, RowDigest& digest)
      : sink_(std::move(sink)),
        points_(ordered ? kOrderedPoints : kUnorderedPoints),
        ignored_(std::move(ignored)),
        digest_(digest) {}

  std::unique_ptr<Writer> writer() override { return std::make_unique<DigestWriter>(*this); }
  void abandon() override { sink_->abandon(); }

  void finish() override {
    sink_->finish();
    std::ranges::sort(runs_, {}, &Run::split);
    std::vector<RowDigest> runs;
    for (const Run& run : runs_) runs.push_back({.rows = run.rows, .lanes = run.lanes});
    digest_ = joinDigests(runs, points_ == kOrderedPoints);
  }

 private:
  class DigestWriter : public Writer {
   public:
    explicit DigestWriter(DigestSink& owner) : owner_(owner), writer_(owner.sink_->writer()), runs_(1) {}

    void beginSplit(size_t index) override {
      if (runs_.back().rows > 0) runs_.emplace_back();
      runs_.back().split = index;
      writer_->beginSplit(index);
    }
    void endSplit() override { writer_->endSplit(); }

    void write(const Batch& batch) override {
      hashes_.assign(batch.rows, 0);
      for (size_t i = 0; i < batch.columns.size(); ++i) {
        if (i >= owner_.ignored_.size() || !owner_.ignored_[i]) hashColumn(batch.columns[i], hashes_);
      }
      const Lanes points = owner_.points_;
      Lanes lanes = runs_.back().lanes;
      for (const uint64_t hash : hashes_) {
        const uint64_t mixed = mix(hash, std::rotl(hash, 29), 0);  // so that sums of rows do not cancel
        lanes = {multiplyAdd(lanes[0], points[0], mixed >> 3), multiplyAdd(lanes[1], points[1], hash & kPrime)};
      }
      runs_.back().lanes = lanes;
      runs_.back().rows += batch.rows;
      writer_->write(batch);
    }

    void finish() override {
      writer_->finish();
      const std::scoped_lock lock(owner_.mutex_);
      owner_.runs_.insert(owner_.runs_.end(), runs_.begin(), runs_.end());
    }

   private:
    DigestSink& owner_;
    std::unique_ptr<Writer> writer_;
    std::vector<Run> runs_;
    std::vector<uint64_t> hashes_;
  };

  std::unique_ptr<Sink> sink_;
  Lanes points_;
  std::vector<bool> ignored_;
  RowDigest& digest_;
  std::mutex mutex_;
  std::vector<Run> runs_;
};

}  // namespace

RowDigest joinDigests(std::span<const RowDigest> runs, bool ordered) {
  const Lanes points = ordered ? kOrderedPoints : kUnorderedPoints;
  RowDigest all;
  for (const RowDigest& run : runs) {
    all.rows += run.rows;
    for (size_t lane = 0; lane < 2; ++lane) {
      all.lanes[lane] = multiplyAdd(all.lanes[lane], power(points[lane], run.rows), run.lanes[lane]);
    }
  }
  const std::array<uint64_t, 3> summary = {all.rows, all.lanes[0], all.lanes[1]};
  const XXH128_hash_t hash = XXH3_128bits(summary.data(), sizeof summary);
  all.hash = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  return all;
}

std::unique_ptr<Sink> digestRows(std::unique_ptr<Sink> sink, bool ordered, std::vector<bool> ignored,
                                 RowDigest& digest) {
  return std::make_unique<DigestSink>(std::move(sink), ordered, std::move(ignored), digest);
}

}  // namespace drover
