#include "engine/functions/support/bags.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

[[noreturn]] void failKind(std::string_view wanted, Value value) {
  if (value.isNull()) failCall(fmt::format("expected a {}, but found null", wanted), "filter the nulls out first");
  failCall(fmt::format("expected a {}, but found {}", wanted, quoteExcerpt(toText(value))),
           value.kind() == Kind::Bytes ? "give the field a type" : "");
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
    : keys_(arena), mask_(std::bit_ceil(mostValues * 3 / 2 + 2) - 1) {
  slots_ = arena.allocate<Slot>(mask_ + 1);
  std::fill_n(slots_, mask_ + 1, Slot{});
}

ValueIndex::Slot& ValueIndex::slotFor(Value value) {
  keys_.truncate(0);
  appendKey(value, keys_);
  const auto key = keys_.view();
  for (size_t at = std::hash<std::string_view>()(key);; ++at) {
    Slot& slot = slots_[at & mask_];
    if (slot.key == nullptr || std::string_view(slot.key, slot.keySize) == key) return slot;
  }
}

ValueIndex::Added ValueIndex::add(Value value) {
  Slot& slot = slotFor(value);
  if (slot.key != nullptr) return {slot.number, false};
  const auto key = keys_.finish();
  slot = {key.data(), static_cast<uint32_t>(key.size()), size_};
  return {size_++, true};
}

std::optional<uint32_t> ValueIndex::find(Value value) {
  const Slot& slot = slotFor(value);
  return slot.key != nullptr ? std::optional(slot.number) : std::nullopt;
}

void putUnseen(Members bag, ValueIndex& seen, ValueWriter& out) {
  for (const Value tuple : bag) {
    if (seen.add(tuple).isNew) out.put(tuple);
  }
}

}  // namespace drover
