#include "engine/functions/support/bags.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "engine/functions/support/random.h"
#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/ordered_bits.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

[[noreturn]] void failKind(std::string_view wanted, Value value) {
  if (value.isNull()) failCall(fmt::format("expected a {}, but found null", wanted), "filter the nulls out first");
  failCall(fmt::format("expected a {}, but found {}", wanted, quoteExcerpt(toText(value))),
           value.kind() == Kind::Bytes ? "give the field a type" : "");
}

uint64_t hashBytes(std::string_view bytes) {
  uint64_t hash = bytes.size();
  for (; bytes.size() > 8; bytes.remove_prefix(8)) hash = mixBits(hash) ^ loadUnaligned<uint64_t>(bytes.data());
  return mixBits(hash * 0x9E3779B97F4A7C15 ^ (bytes.empty() ? 0 : loadFewBytes(bytes.data(), bytes.size())));
}

// Values that compare equal hash alike.
uint64_t hashValue(Value value) {
  if (value.kind() == Kind::CharArray || value.kind() == Kind::Bytes) return hashBytes(value.bytes());
  if (value.kind() <= Kind::Long) return mixBits(value.bits() + 1);
  if (value.kind() <= Kind::Double)
    return mixBits(orderedBits(value.kind() == Kind::Float ? value.asFloat() : value.asDouble()));
  if (value.kind() == Kind::DateTime) return hashBytes(value.bytes().substr(0, 8));
  if (value.kind() == Kind::Tuple) {
    uint64_t hash = 0;
    for (const Value field : value.members()) hash = hash * 31 + hashValue(field);
    return hash;
  }
  Arena arena;
  TextBuilder key(arena);
  appendKey(value, key);
  return hashBytes(key.view());
}

}  // namespace

Type withFields(const Type& tuple, const std::vector<Field>& more) {
  if (tuple.isOpen()) return Kind::Tuple;
  std::vector<Field> fields = tuple.fields();
  fields.insert(fields.end(), more.begin(), more.end());
  return Type::tuple(std::move(fields));
}

Type commonType(const std::vector<Type>& types) {
  return !types.empty() && std::ranges::count(types, types[0]) == std::ssize(types) ? types[0] : Type();
}

void putTuple(ValueWriter& out, std::string_view prefix, std::initializer_list<Value> fields) {
  const size_t start = out.open(Kind::Tuple);
  out.append(prefix);
  for (const Value field : fields) out.put(field);
  out.close(start);
}

std::vector<Value> listMembers(Members members) {
  std::vector<Value> values;
  values.reserve(members.count());
  for (const Value member : members) values.push_back(member);
  return values;
}

double requireNumber(Value value) {
  if (value.kind() == Kind::Double) return value.asDouble();
  if (!isNumber(value.kind())) failKind("number", value);
  Arena unused;
  return castValue(value, Kind::Double, {}, unused).asDouble();
}

Members requireMembers(Value value, Kind kind) {
  if (value.kind() != kind) failKind(kind == Kind::Bag ? "bag" : kind == Kind::Map ? "map" : "tuple", value);
  return value.members();
}

ValueIndex::ValueIndex(size_t mostValues, Arena& arena)
    : values_(arena.allocate<Value>(mostValues)), mask_(std::bit_ceil(2 * mostValues + 2) - 1) {
  slots_ = arena.allocate<Slot>(mask_ + 1);
  std::fill_n(slots_, mask_ + 1, Slot{});
}

ValueIndex::Added ValueIndex::add(Value value) {
  const uint64_t hash = hashValue(value);
  const auto check = static_cast<uint32_t>(hash >> 32);
  for (size_t at = hash;; ++at) {
    Slot& slot = slots_[at & mask_];
    if (slot.number == 0) {
      values_[size_] = value;
      slot = {check, ++size_};
      return {size_ - 1, true};
    }
    if (slot.hash == check && compareValues(value, values_[slot.number - 1]) == 0) return {slot.number - 1, false};
  }
}

void putUnseen(Members bag, ValueIndex& seen, ValueWriter& out) {
  for (const Value tuple : bag) {
    if (seen.add(tuple).isNew) out.put(tuple);
  }
}

}  // namespace drover
