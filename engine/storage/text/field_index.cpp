#include "engine/storage/text/field_index.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "diagnostics/error.h"
#include "engine/storage/text/utf8.h"

// Scalable vectors have no cheap bit masks, and the other targets left out would add nothing here.
#define HWY_DISABLED_TARGETS \
  (HWY_ALL_SVE | HWY_RVV | HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/storage/text/field_index.cpp"
#include <hwy/foreach_target.h>
// Must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace drover::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Writes `base` plus the positions of the lowest Count bits, and clears them. Writing a fixed number, past the last bit
// if need be, is faster than a loop whose end cannot be predicted.
template <int Count>
HWY_INLINE void writePositions(uint64_t& bits, uint32_t base, uint32_t* out) {
  HWY_UNROLL(8)
  for (int i = 0; i < Count; ++i) {
    uint32_t position = base + std::countr_zero(bits);
    asm("" : "+r"(position));  // packing these into a vector costs more than storing each
    out[i] = position;
    bits &= bits - 1;
  }
}

// Returns the number of rows.
size_t findFields(const uint8_t* text, size_t size, uint8_t delimiter, uint32_t* starts, uint32_t* rowStarts,
                  bool& isAscii) {
  const hn::CappedTag<uint8_t, 64> tag;
  constexpr size_t kLanes = hn::MaxLanes(tag);
  const auto delimiters = hn::Set(tag, delimiter), lineEnds = hn::Set(tag, '\n');
  auto allBits = hn::Zero(tag);
  uint32_t fields = 0;
  size_t rows = 0;
  for (size_t at = 0; at < size; at += 64) {
    uint64_t fieldBits = 0, rowBits = 0;
    HWY_UNROLL(4)
    for (size_t lane = 0; lane < 64; lane += kLanes) {
      const auto bytes = hn::LoadU(tag, text + at + lane);
      allBits = hn::Or(allBits, bytes);
      fieldBits |= hn::BitsFromMask(tag, hn::Eq(bytes, delimiters)) << lane;
      rowBits |= hn::BitsFromMask(tag, hn::Eq(bytes, lineEnds)) << lane;
    }
    fieldBits |= rowBits;

    uint32_t* rowOut = rowStarts + rows;
    rows += std::popcount(rowBits);
    do {
      HWY_UNROLL(2)
      for (int i = 0; i < 2; ++i) {
        *rowOut++ = fields + std::popcount(fieldBits & (rowBits ^ (rowBits - 1)));
        rowBits &= rowBits - 1;
      }
    } while (rowBits != 0);

    uint32_t* out = starts + fields;
    fields += std::popcount(fieldBits);
    writePositions<4>(fieldBits, at + 1, out);
    if (size_t{fields} * 24 < at && fieldBits == 0) continue;  // long fields so far, so the rest is mostly wasted
    for (out += 4;; out += 5) {
      writePositions<5>(fieldBits, at + 1, out);
      if (fieldBits == 0) break;
    }
  }
  isAscii = hn::AllTrue(tag, hn::Lt(allBits, hn::Set(tag, 0x80)));
  return rows;
}

}  // namespace drover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace drover {

HWY_EXPORT(findFields);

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
  fields_ = rows_ = 0;
  if (capacity_ == 0) reserve(1024);
  rowStarts_[0] = 0;
  rowEnds_ = rowStarts_.get() + 1;
  isAscii_ = cutsCharacters_ = false;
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

void FieldIndex::indexLines(char* text, size_t size, char delimiter) {
  clear();
  // Room for the worst case, of which only the pages in use are ever touched.
  if (size + 128 > capacity_) reserve(size + size / 8 + 128);
  text_ = text;
  cutsCharacters_ = static_cast<uint8_t>(delimiter) >= 0x80;
  std::memset(text + size, delimiter == 'x' ? 'y' : 'x', 64);
  rows_ = HWY_DYNAMIC_DISPATCH(findFields)(reinterpret_cast<const uint8_t*>(text), size, delimiter, starts_.get() + 1,
                                           rowStarts_.get() + 1, isAscii_);
  fields_ = rowStarts_[rows_];
}

void FieldIndex::dropRows(const std::function<bool(size_t)>& unwanted) {
  size_t row = 0;
  while (row < rows_ && !unwanted(row)) ++row;
  if (row == rows_) return;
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
  size_t differences = 0;
  for (size_t row = 0; row < rows_; ++row) differences |= width(row) ^ fields;
  return differences == 0;
}

void FieldIndex::gather(size_t first, size_t count, size_t index, NullFields rule, std::string_view* __restrict fields,
                        bool* __restrict nulls) const {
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
