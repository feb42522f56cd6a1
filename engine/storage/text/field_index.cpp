#include "engine/storage/text/field_index.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "diagnostics/error.h"
#include "engine/storage/text/quote_bits.h"
#include "engine/storage/text/simd_targets.h"
#include "engine/storage/text/utf8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/storage/text/field_index.cpp"
#include <hwy/foreach_target.h>
// Must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace drover::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET <= HWY_AVX3_DL

// Writes `base` plus the position of each bit, and up to 16 numbers more.
HWY_INLINE void writePositions(uint64_t bits, uint32_t base, uint32_t* out) {
  const hn::Full512<uint8_t> bytes;
  const hn::Full512<uint32_t> words;
  auto positions = hn::Compress(hn::Iota(bytes, 0), hn::Mask512<uint8_t>{bits});
  for (int left = std::popcount(bits);; left -= 16, out += 16) {
    const auto first = hn::PromoteTo(words, hn::ResizeBitCast(hn::Full128<uint8_t>(), positions));
    hn::StoreU(hn::Add(first, hn::Set(words, base)), words, out);
    if (left <= 16) return;
    positions = hn::SlideDownBlocks<1>(bytes, positions);
  }
}

// For the 64 bytes from `at`, before which `fields` have ended.
HWY_INLINE void writeStarts(uint64_t fieldBits, uint64_t rowBits, uint32_t at, uint32_t fields, uint32_t* starts,
                            uint32_t* rowStarts) {
  writePositions(fieldBits, at + 1, starts);
  writePositions(_pext_u64(rowBits, fieldBits), fields + 1, rowStarts);
}

#else

// Writes `base` plus the positions of the lowest Count bits, and clears them. Writing a fixed number, past the last bit
// if need be, is faster than a loop whose end cannot be predicted.
template <int Count>
HWY_INLINE void writePositions(uint64_t& bits, uint32_t base, uint32_t* out) {
  HWY_UNROLL(8)
  for (int i = 0; i < Count; ++i) {
    uint32_t position = base + std::countr_zero(bits | uint64_t{1} << 63);  // or it compiles to a branch on zero
    asm("" : "+r"(position));  // packing these into a vector costs more than storing each
    out[i] = position;
    bits &= bits - 1;
  }
}

HWY_INLINE void writeStarts(uint64_t fieldBits, uint64_t rowBits, uint32_t at, uint32_t fields, uint32_t* starts,
                            uint32_t* rowStarts) {
  do {
    HWY_UNROLL(2)
    for (int i = 0; i < 2; ++i) {
      *rowStarts++ = fields + std::popcount(fieldBits & (rowBits ^ (rowBits - 1)));
      rowBits &= rowBits - 1;
    }
  } while (rowBits != 0);

  writePositions<4>(fieldBits, at + 1, starts);
  if (size_t{fields} * 24 < at && fieldBits == 0) return;  // long fields so far, so the rest is mostly wasted
  for (starts += 4;; starts += 5) {
    writePositions<5>(fieldBits, at + 1, starts);
    if (fieldBits == 0) return;
  }
}

#endif

// Whether the rows, of which there is at least one, all have as many fields as the first.
bool isRectangle(const uint32_t* rowStarts, size_t rows) {
  const hn::ScalableTag<uint32_t> tag;
  const uint32_t width = rowStarts[1] - rowStarts[0];
  size_t row = 0;
  for (; row + hn::Lanes(tag) <= rows; row += hn::Lanes(tag)) {
    const auto widths = hn::Sub(hn::LoadU(tag, rowStarts + row + 1), hn::LoadU(tag, rowStarts + row));
    if (!hn::AllTrue(tag, hn::Eq(widths, hn::Set(tag, width)))) return false;
  }
  while (row < rows && rowStarts[row + 1] - rowStarts[row] == width) ++row;
  return row == rows;
}

// Gives the number of rows. With quotes it gives nothing unless they all enclose a whole field within a line.
template <bool HasQuotes>
HWY_INLINE std::optional<size_t> findFields(const uint8_t* text, size_t size, uint8_t delimiter, uint32_t* starts,
                                            uint32_t* rowStarts, bool& isAscii) {
  const hn::CappedTag<uint8_t, 64> tag;
  constexpr size_t kLanes = hn::MaxLanes(tag);
  auto allBits = hn::Zero(tag);
  uint32_t fields = 0;
  size_t rows = 0;
  uint64_t quoted = 0, separatorsBefore = ~uint64_t{0}, closersBefore = 0;
  for (size_t at = 0; at < size; at += 64) {
    uint64_t fieldBits = 0, rowBits = 0, quotes = 0, returns = 0;
    HWY_UNROLL(4)
    for (size_t lane = 0; lane < 64; lane += kLanes) {
      const auto bytes = hn::LoadU(tag, text + at + lane);
      allBits = hn::Or(allBits, bytes);
      fieldBits |= hn::BitsFromMask(tag, hn::Eq(bytes, hn::Set(tag, delimiter))) << lane;
      rowBits |= hn::BitsFromMask(tag, hn::Eq(bytes, hn::Set(tag, '\n'))) << lane;
      if constexpr (HasQuotes) {
        quotes |= hn::BitsFromMask(tag, hn::Eq(bytes, hn::Set(tag, '"'))) << lane;
        returns |= hn::BitsFromMask(tag, hn::Eq(bytes, hn::Set(tag, '\r'))) << lane;
      }
    }
    fieldBits |= rowBits;
    if constexpr (HasQuotes) {
      quoted = quotedBits(quotes, quoted);
      fieldBits &= ~quoted;
      const uint64_t separators = fieldBits | returns, closers = quotes & ~quoted;
      const uint64_t opensLate = quotes & quoted & ~followingBits(separators, separatorsBefore);
      const uint64_t closesEarly = followingBits(closers, closersBefore) & ~separators;
      if ((opensLate | closesEarly | ((rowBits | returns) & quoted)) != 0) return std::nullopt;
      separatorsBefore = separators;
      closersBefore = closers;
    }
    writeStarts(fieldBits, rowBits, at, fields, starts + fields, rowStarts + rows);
    fields += std::popcount(fieldBits);
    rows += std::popcount(rowBits);
  }
  isAscii = hn::AllTrue(tag, hn::Lt(allBits, hn::Set(tag, 0x80)));
  return rows;
}

std::optional<size_t> findRows(const uint8_t* text, size_t size, uint8_t delimiter, bool hasQuotes, uint32_t* starts,
                               uint32_t* rowStarts, bool& isAscii) {
  return hasQuotes ? findFields<true>(text, size, delimiter, starts, rowStarts, isAscii)
                   : findFields<false>(text, size, delimiter, starts, rowStarts, isAscii);
}

}  // namespace drover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace drover {

HWY_EXPORT(findRows);
HWY_EXPORT(isRectangle);

void FieldIndex::reserve(size_t fields) {
  const auto grow = [fields](std::unique_ptr<uint32_t[]>& numbers, size_t used) {
    auto grown = std::make_unique_for_overwrite<uint32_t[]>(fields);
    grown[0] = 0;
    if (numbers) std::copy_n(numbers.get(), used + 1, grown.get());
    numbers = std::move(grown);
  };
  grow(starts_, fields_);
  grow(rowStarts_, rows_);
  rowEnds_ = rowStarts_.get() + 1;
  capacity_ = fields;
}

void FieldIndex::clear() {
  fields_ = rows_ = stride_ = 0;
  if (capacity_ == 0) reserve(1024);
  rowStarts_[0] = 0;
  rowEnds_ = rowStarts_.get() + 1;
  isAscii_ = cutsCharacters_ = hasQuotes_ = false;
  copies_.clear();
  lines_.clear();
}

void FieldIndex::endRow(size_t line) {
  constexpr size_t kMostCopies = size_t{1} << 30;  // offsets have 32 bits
  if (copies_.size() > kMostCopies) throw Error(Fault::Data, "the fields of a record take more than 1 GB");
  rowStarts_[++rows_] = fields_;
  lines_.push_back(line);
  text_ = copies_.data();
}

bool FieldIndex::index(char* text, size_t size, char delimiter, bool hasQuotes) {
  clear();
  // Room for the worst case, of which only the pages in use are ever touched.
  if (size + 128 > capacity_) reserve(size + size / 8 + 128);
  text_ = text;
  cutsCharacters_ = static_cast<uint8_t>(delimiter) >= 0x80;
  std::memset(text + size, delimiter == 'x' ? 'y' : 'x', 64);
  const auto rows = HWY_DYNAMIC_DISPATCH(findRows)(reinterpret_cast<const uint8_t*>(text), size, delimiter, hasQuotes,
                                                   starts_.get() + 1, rowStarts_.get() + 1, isAscii_);
  hasQuotes_ = hasQuotes;
  rows_ = rows.value_or(0);
  fields_ = rowStarts_[rows_];
  if (rows_ > 0 && HWY_DYNAMIC_DISPATCH(isRectangle)(rowStarts_.get(), rows_)) stride_ = width(0);
  return rows.has_value();
}

void FieldIndex::dropRows(const std::function<bool(size_t)>& unwanted) {
  size_t row = 0;
  while (row < rows_ && !unwanted(row)) ++row;
  if (row == rows_) return;
  stride_ = 0;
  keptEnds_.assign(rowEnds_, rowEnds_ + rows_);
  rowEnds_ = keptEnds_.data();
  for (size_t line = lines_.size(); line < rows_; ++line) lines_.push_back(line);
  size_t kept = row;
  while (++row < rows_) {
    if (unwanted(row)) continue;
    rowStarts_[kept] = rowStarts_[row];
    keptEnds_[kept] = keptEnds_[row];
    lines_[kept++] = lines_[row];
  }
  rows_ = kept;
}

bool FieldIndex::allRowsHaveWidth(size_t fields) const {
  if (stride_ != 0) return stride_ == fields;
  size_t differences = 0;
  for (size_t row = 0; row < rows_; ++row) differences |= width(row) ^ fields;
  return differences == 0;
}

void FieldIndex::gather(size_t first, size_t count, size_t index, NullFields rule, std::string_view* __restrict fields,
                        bool* __restrict nulls) const {
  if (const size_t stride = stride_; index < stride && !hasQuotes_) {
    const char* const text = text_;
    const uint32_t* start = starts_.get() + first * stride + index;
    uint32_t shortest = UINT32_MAX;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; ++row, start += stride) {
      const uint32_t size = start[1] - start[0] - 1;
      fields[row] = {text + start[0], size};
      shortest = std::min(shortest, size);
    }
    std::memset(nulls, 0, count);
    if (shortest > 0 || rule == NullFields::None) return;
    for (size_t row = 0; row < count; ++row) nulls[row] = fields[row].empty();
    return;
  }
  const uint32_t *rowStarts = rowStarts_.get() + first, *rowEnds = rowEnds_ + first;
  const auto gatherBy = [&](NullFields fixedRule) __attribute__((always_inline)) {
    for (size_t row = 0; row < count; ++row) {
      const size_t number = rowStarts[row] + index;
      const bool present = number < rowEnds[row];
      const std::string_view field = present ? fieldAt(number) : std::string_view();
      fields[row] = field;
      nulls[row] = !present || isNull(field, fixedRule);
    }
  };
  rule == NullFields::Empty ? gatherBy(NullFields::Empty) : gatherBy(rule);
}

bool FieldIndex::isUtf8() const { return isAscii_ || (!cutsCharacters_ && isValidUtf8({text_, starts_[fields_]})); }

}  // namespace drover
#endif
