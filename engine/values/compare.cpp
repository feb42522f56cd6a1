#include "engine/values/compare.h"

#include <algorithm>
#include <array>
#include <vector>

#include "engine/values/big_number.h"
#include "engine/values/ordered_bits.h"
#include "engine/values/text.h"

namespace drover {
namespace {

// Pig's own numbers for its types, in the order of Kind.
char rank(Kind kind) {
  static constexpr std::array<char, 14> kRanks = {1, 5, 10, 15, 20, 25, 65, 70, 55, 50, 30, 110, 120, 100};
  return kRanks[static_cast<size_t>(kind)];
}

template <class Signed>
void appendSigned(Signed value, TextBuilder& out) {
  const Signed bytes = std::byteswap<Signed>(value ^ std::numeric_limits<Signed>::min());
  out.append({reinterpret_cast<const char*>(&bytes), sizeof bytes});
}

void appendCount(size_t count, TextBuilder& out) {
  out.append(static_cast<char>(std::min<size_t>(count, 255)));
  if (count >= 255) appendSigned<int64_t>(count, out);
}

// A zero byte ends the string, so the bytes 0 and 1 take two bytes each.
void appendString(std::string_view bytes, bool isText, TextBuilder& out) {
  char* const start = out.reserve(2 * bytes.size() + 1);
  char* at = start;
  size_t i = 0;
  for (; i + 8 <= bytes.size(); i += 8, at += 8) {
    const auto word = loadUnaligned<uint64_t>(bytes.data() + i);
    if (((word - 0x0202020202020202) | word) & 0x8080808080808080) break;
    std::memcpy(at, &word, 8);
  }
  for (; i < bytes.size(); ++i) {
    auto byte = static_cast<uint8_t>(bytes[i]);
    if (byte <= 1) {
      *at++ = 1;
      ++byte;
    }
    *at++ = static_cast<char>(isText ? utf16SortByte(byte) : byte);
  }
  *at++ = 0;
  out.advance(at - start);
}

void appendBig(const Decimal& number, TextBuilder& out) {
  out.append(static_cast<char>(number.negative ? 0 : number.digits.empty() ? 1 : 2));
  if (number.digits.empty()) return;
  const size_t start = out.size();
  appendSigned(number.exponent(), out);
  out.append(std::string_view(number.digits).substr(0, number.digits.find_last_not_of('0') + 1));
  out.append('\0');
  for (size_t i = start; number.negative && i < out.size(); ++i) out.data()[i] = static_cast<char>(~out.data()[i]);
}

// The keys of a bag's tuples or a map's entries, sorted.
void appendUnordered(Value container, TextBuilder& out) {
  Arena arena;
  TextBuilder scratch(arena);
  std::vector<std::string_view> keys;
  for (Members members = container.members(); !members.empty();) {
    appendKey(members.next(), scratch);
    if (container.kind() == Kind::Map) appendKey(members.next(), scratch);
    keys.push_back(scratch.finish());
  }
  std::ranges::sort(keys);
  appendCount(keys.size(), out);
  for (const auto key : keys) out.append(key);
}

std::strong_ordering compareTuples(Members a, Members b) {
  auto order = std::strong_ordering::equal;
  while (order == 0 && !a.empty() && !b.empty()) order = compareValues(a.next(), b.next());
  const auto byLength = a.count() <=> b.count();
  return byLength != 0 ? byLength : order;
}

std::strong_ordering compareByKey(Value a, Value b) {
  Arena arena;
  TextBuilder out(arena);
  appendKey(a, out);
  const auto first = out.finish();
  appendKey(b, out);
  return first <=> out.view();
}

}  // namespace

std::strong_ordering compareValues(Value a, Value b) {
  if (a.kind() != b.kind()) return rank(a.kind()) <=> rank(b.kind());
  switch (a.kind()) {
    case Kind::Null: return std::strong_ordering::equal;
    case Kind::Boolean: return a.asBoolean() <=> b.asBoolean();
    case Kind::Int: return a.asInt() <=> b.asInt();
    case Kind::Long: return a.asLong() <=> b.asLong();
    case Kind::Float: return orderedBits(a.asFloat()) <=> orderedBits(b.asFloat());
    case Kind::Double: return orderedBits(a.asDouble()) <=> orderedBits(b.asDouble());
    case Kind::BigInteger:
    case Kind::BigDecimal: return Decimal::of(a.bytes()).compare(Decimal::of(b.bytes()));
    case Kind::CharArray: return compareText(a.bytes(), b.bytes());
    case Kind::Bytes: return a.bytes() <=> b.bytes();
    case Kind::DateTime: return a.bytes().substr(0, 8) <=> b.bytes().substr(0, 8);
    case Kind::Tuple: return compareTuples(a.members(), b.members());
    default: return compareByKey(a, b);
  }
}

void appendKey(Value value, TextBuilder& out) {
  out.append(rank(value.kind()));
  switch (value.kind()) {
    case Kind::Null: return;
    case Kind::Boolean: return out.append(static_cast<char>(value.asBoolean()));
    case Kind::Int: return appendSigned(value.asInt(), out);
    case Kind::Long: return appendSigned(value.asLong(), out);
    case Kind::Float: return appendSigned(orderedBits(value.asFloat()), out);
    case Kind::Double: return appendSigned(orderedBits(value.asDouble()), out);
    case Kind::BigInteger:
    case Kind::BigDecimal: return appendBig(Decimal::of(value.bytes()), out);
    case Kind::CharArray:
    case Kind::Bytes: return appendString(value.bytes(), value.kind() == Kind::CharArray, out);
    case Kind::DateTime: return out.append(value.bytes().substr(0, 8));
    case Kind::Tuple:
      appendCount(value.members().count(), out);
      for (const Value field : value.members()) appendKey(field, out);
      return;
    default: return appendUnordered(value, out);
  }
}

}  // namespace drover
