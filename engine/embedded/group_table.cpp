#include "engine/embedded/group_table.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "engine/embedded/row_codec.h"
#include "engine/plan/evaluate/row_order.h"
#include "engine/values/compare.h"

namespace drover {
namespace {

using Op = Measure::Op;

constexpr size_t kFirstSlots = 256;
constexpr size_t kTagBytes = 6;        // the most that a tuple's tag and length take
constexpr size_t kCachedSlots = 8192;  // up to here the table stays in the cache

// A measure's words in a record:
//   Count             the count
//   Collect           the number of tuples (after `arrange`, where they end), and their bytes
//   others, numbers   the number, and whether there is one
//   others, bytes     a pointer, and the length plus one
size_t wordsOf(Op op) { return op == Op::Count ? 1 : 2; }

template <class T>
bool beats(Op op, T challenger, T holder) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(challenger) || std::isnan(holder)) return !std::isnan(holder);
    if (challenger == holder) return std::signbit(challenger) == (op == Op::Min);
  }
  return op == Op::Min ? challenger < holder : challenger > holder;
}

template <class T>
void updateNumbers(Op op, const Column& values, std::span<const uint32_t> groups, uint64_t* states, size_t stride) {
  for (size_t row = 0; row < groups.size(); ++row) {
    if (values.nulls[row]) continue;
    uint64_t* state = states + groups[row] * stride;
    T held, value = values.as<T>()[row];
    std::memcpy(&held, state, sizeof held);
    if (op == Op::Sum) {
      if constexpr (std::is_same_v<T, int64_t>) {
        value = static_cast<int64_t>(static_cast<uint64_t>(held) + static_cast<uint64_t>(value));
      } else if constexpr (std::is_same_v<T, double>) {
        value += held;
      }
    } else if (state[1] && (op == Op::First || !beats(op, value, held))) {
      continue;
    }
    std::memcpy(state, &value, sizeof value);
    state[1] = 1;
  }
}

std::string_view heldBytes(const uint64_t* state) {
  return state[1] ? std::string_view(std::bit_cast<const char*>(state[0]), state[1] - 1) : std::string_view();
}

void updateBytes(Op op, const Column& values, std::span<const uint32_t> groups, uint64_t* states, size_t stride,
                 Arena& kept) {
  for (size_t row = 0; row < groups.size(); ++row) {
    uint64_t* state = states + groups[row] * stride;
    if (values.nulls[row] || (state[1] && op == Op::First)) continue;
    const std::string_view value = values.texts()[row];
    if (state[1]) {
      const auto order = compareValues({values.kind, value}, {values.kind, heldBytes(state)});
      if (op == Op::Min ? std::is_gteq(order) : std::is_lteq(order)) continue;
    }
    if (value.size() >= state[1]) state[0] = std::bit_cast<uint64_t>(kept.allocate(value.size()));
    std::ranges::copy(value, std::bit_cast<char*>(state[0]));
    state[1] = value.size() + 1;
  }
}

}  // namespace

std::vector<Type> GroupShape::inputColumns() const {
  auto columns = keys;
  columns.append_range(values);
  return columns;
}

bool GroupShape::collects() const { return std::ranges::contains(ops, Op::Collect); }

GroupShape GroupShape::merging() const {
  GroupShape shape = *this;
  for (size_t m = 0; m < ops.size(); ++m) {
    if (ops[m] != Op::Count) continue;
    shape.ops[m] = Op::Sum;
    shape.values[m] = Kind::Long;
  }
  return shape;
}

GroupTable::GroupTable(GroupShape shape) : shape_(std::move(shape)), collected_(shape_.ops.size()) {
  resize(kFirstSlots);
}

void GroupTable::layOut(size_t keyWords) {
  keyWords_ = stride_ = keyWords;
  offsets_.clear();
  for (const Op op : shape_.ops) offsets_.push_back(std::exchange(stride_, stride_ + wordsOf(op)));
  records_.growTo(stride_);
  records_[keyWords - 1] = kFarKey;
}

void GroupTable::add(const Batch& batch) {
  scratch_.reset();
  const std::span groups(scratch_.allocate<uint32_t>(batch.rows), batch.rows);
  const auto keys = std::span(batch.columns).first(shape_.keys.size());
  if (groups_ == 0) layOut(cellWordsFor(keys, batch.rows, scratch_));
  records_.growTo((groups_ + 1 + batch.rows) * stride_);
  if (keys.empty()) {
    groups_ = 1;
    std::ranges::fill(groups, 1);
  } else {
    const KeyCells cells = makeCells(keys, batch.rows, keyWords_, scratch_);
    withCellWords(keyWords_, [&]<size_t Words> { findGroups<Words>(cells, batch.rows, groups.data()); });
  }
  for (size_t m = 0; m < shape_.ops.size(); ++m) update(m, batch.columns[keys.size() + m], groups);
}

// The loops without branches find nearly all known keys, with many rows waiting for memory at once.
template <size_t Words>
void GroupTable::findGroups(const KeyCells& keys, size_t rows, uint32_t* groups) {
  constexpr size_t kAhead = 48;
  const auto [cells, hashes] = keys;
  const uint64_t *slots = slots_.data(), *records = records_.data();
  const size_t mask = slotCount_ - 1, stride = stride_;
  for (size_t row = 0; row < rows; ++row) {
    __builtin_prefetch(slots + ((hashes[std::min(row + kAhead, rows - 1)] >> 32) & mask));
    const uint64_t tag = hashes[row] >> 32;
    const auto ifTagged = [tag](uint64_t entry) { return entry & -static_cast<uint64_t>(entry >> 32 == tag); };
    groups[row] = std::max(ifTagged(slots[tag & mask]), ifTagged(slots[(tag + 1) & mask]));
  }
  auto* missed = scratch_.allocate<uint32_t>(rows + 1);
  size_t misses = 0;
  for (size_t row = 0; row < rows; ++row) {
    const uint64_t* soon = records + groups[std::min(row + kAhead, rows - 1)] * stride;
    __builtin_prefetch(soon);
    __builtin_prefetch(soon + stride - 1);
    missed[row] = !sameWords<Words>(records + groups[row] * stride, cells + row * Words);
  }
  for (uint32_t row = 0; row < rows; ++row) {
    const uint32_t isMiss = missed[row];
    missed[misses] = row;
    misses += isMiss;
  }
  for (const uint32_t row : std::span(missed, misses))
    groups[row] = findOrInsert<Words>(cells + row * Words, hashes[row]);
}

template <size_t Words>
uint32_t GroupTable::findOrInsert(const uint64_t* key, uint64_t hash) {
  const size_t mask = slotCount_ - 1;
  size_t slot = (hash >> 32) & mask;
  for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
    const auto group = static_cast<uint32_t>(slots_[slot]);
    if ((slots_[slot] ^ hash) >> 32 == 0 && sameKey<Words>(key, record(group))) return group;
  }
  slots_[slot] = (hash >> 32 << 32) | ++groups_;
  keepCell<Words>(key, record(groups_), kept_);
  // A sparse table makes the first probe the last nearly always, which a small one can afford.
  if (groups_ * (slotCount_ < kCachedSlots ? 8 : 2) > slotCount_) resize(2 * slotCount_);
  return groups_;
}

void GroupTable::resize(size_t slots) {
  LargeArray<uint64_t> before;
  before.swap(slots_);
  slots_.growTo(slots);
  for (const uint64_t entry : std::span(before.data(), std::exchange(slotCount_, slots))) {
    if (entry == 0) continue;
    size_t slot = (entry >> 32) & (slots - 1);
    while (slots_[slot] != 0) slot = (slot + 1) & (slots - 1);
    slots_[slot] = entry;
  }
}

void GroupTable::update(size_t measure, const Column& values, std::span<const uint32_t> groups) {
  const Op op = shape_.ops[measure];
  uint64_t* states = records_.data() + offsets_[measure];
  const size_t stride = stride_;
  if (op == Op::Count) {
    for (size_t row = 0; row < groups.size(); ++row) states[groups[row] * stride] += !values.nulls[row];
    return;
  }
  if (op == Op::Collect) {
    for (size_t row = 0; row < groups.size(); ++row) {
      if (values.nulls[row]) continue;
      collected_[measure].members.push_back({values.texts()[row], groups[row]});
      states[groups[row] * stride] += 1;
      states[groups[row] * stride + 1] += values.texts()[row].size() + kTagBytes;
    }
    return;
  }
  switch (values.kind) {
    case Kind::Boolean: return updateNumbers<uint8_t>(op, values, groups, states, stride);
    case Kind::Int: return updateNumbers<int32_t>(op, values, groups, states, stride);
    case Kind::Long: return updateNumbers<int64_t>(op, values, groups, states, stride);
    case Kind::Float: return updateNumbers<float>(op, values, groups, states, stride);
    case Kind::Double: return updateNumbers<double>(op, values, groups, states, stride);
    default: return updateBytes(op, values, groups, states, stride, kept_);
  }
}

size_t GroupTable::bytes() const { return 8 * (slotCount_ + groups_ * stride_) + kept_.capacity(); }

void GroupTable::sortByKey() {
  scratch_.reset();
  order_.resize(groups_);
  std::iota(order_.begin(), order_.end(), 1);
  std::vector<Column> keys;
  decodeKeys(order_, keys, scratch_);
  std::iota(order_.begin(), order_.end(), 0);
  RowOrder order;
  for (const auto& key : keys) order.addKey(key, false);
  order.sort(order_, order_.size());
}

void GroupTable::decodeKeys(std::span<const uint32_t> groups, std::vector<Column>& columns, Arena& arena) {
  const std::span keys(arena.allocate<const char*>(groups.size()), groups.size());
  for (size_t i = 0; i < groups.size(); ++i) keys[i] = keyBytes(record(groups[i]), keyWords_);
  decodeRows(keys, shape_.keys, columns, arena);
}

// A counting sort of each Collect's tuples by group.
void GroupTable::arrange() {
  for (size_t m = 0; m < collected_.size(); ++m) {
    if (shape_.ops[m] != Op::Collect) continue;
    auto& [members, arranged] = collected_[m];
    uint64_t start = 0;
    for (size_t group = 1; group <= groups_; ++group) start += std::exchange(record(group)[offsets_[m]], start);
    arranged.resize(members.size());
    for (const auto& [tuple, group] : members) arranged[record(group)[offsets_[m]]++] = tuple;
  }
}

bool GroupTable::read(Batch& batch, Arena& arena) {
  constexpr size_t kBatchBytes = 256 << 10;
  if (groupsRead_ == groups_) return false;
  if (groupsRead_ == 0) arrange();
  auto* groups = arena.allocate<uint32_t>(std::min(kBatchRows, groups_));
  batch.rows = 0;
  for (size_t bagBytes = 0; groupsRead_ < groups_ && batch.rows < kBatchRows && bagBytes < kBatchBytes; ++groupsRead_) {
    const uint32_t group = groups[batch.rows++] = 1 + (order_.empty() ? groupsRead_ : order_[groupsRead_]);
    for (size_t m = 0; m < collected_.size(); ++m) {
      if (shape_.ops[m] == Op::Collect) bagBytes += record(group)[offsets_[m] + 1];
    }
  }
  batch.columns.clear();
  decodeKeys({groups, batch.rows}, batch.columns, arena);
  for (size_t m = 0; m < shape_.ops.size(); ++m) batch.columns.push_back(result(m, {groups, batch.rows}, arena));
  return true;
}

Column GroupTable::result(size_t measure, std::span<const uint32_t> groups, Arena& arena) {
  const Op op = shape_.ops[measure];
  const Kind kind = op == Op::Count ? Kind::Long : op == Op::Collect ? Kind::Bag : shape_.values[measure].kind();
  const Column column = Column::uninitialised(kind, groups.size(), arena);
  ValueWriter bag(arena);
  for (size_t row = 0; row < groups.size(); ++row) {
    const uint64_t* state = record(groups[row]) + offsets_[measure];
    column.nulls[row] = op != Op::Count && op != Op::Collect && !state[1];
    if (op == Op::Collect) {
      bag.reserve(state[1] + 16);
      for (uint64_t i = *(state - stride_); i < state[0]; ++i) bag.put(Kind::Tuple, collected_[measure].arranged[i]);
      column.texts()[row] = bag.finish();
    } else if (isHeldAsBytes(kind)) {
      column.texts()[row] = heldBytes(state);
    } else {
      std::memcpy(column.as<char>() + row * numberWidth(kind), state, numberWidth(kind));
    }
  }
  return column;
}

void GroupTable::clear() {
  std::fill_n(slots_.data(), slotCount_, 0);
  std::fill_n(records_.data(), (groups_ + 1) * stride_, 0);
  for (auto& collected : collected_) collected.members.clear();
  order_.clear();
  groups_ = groupsRead_ = 0;
  kept_ = {};
}

}  // namespace drover
