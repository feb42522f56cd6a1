#include "engine/values/cast.h"

#include <fmt/format.h>

#include <cmath>

#include "diagnostics/error.h"
#include "engine/values/big_number.h"
#include "engine/values/calendar.h"
#include "engine/values/container_text.h"
#include "engine/values/number_text.h"
#include "engine/values/print.h"

namespace drover {
namespace {

[[noreturn]] void refuse(Value value, const Type& to) {
  const auto from = Type(value.kind()).describe();
  throw Error(Fault::Data, fmt::format("cannot cast the {} {} to {}",
                                       value.kind() == Kind::Tuple ? "tuple"
                                       : value.kind() == Kind::Bag ? "bag"
                                                                   : from,
                                       quoteExcerpt(toText(value)), to.describe()));
}

template <class T>
Value orNull(std::optional<T> value) {
  return value ? Value(*value) : Value();
}

Value printed(Value value, Kind kind, Arena& arena) {
  if (value.kind() >= Kind::BigInteger && value.kind() <= Kind::CharArray) return {kind, value.bytes()};
  if (value.kind() >= Kind::Int && value.kind() <= Kind::Double) {
    char* at = arena.allocate(kLongestNumber);
    char* end = value.kind() == Kind::Double  ? printNumber(at, value.asDouble())
                : value.kind() == Kind::Float ? printNumber(at, value.asFloat())
                : value.kind() == Kind::Int   ? printNumber(at, int64_t{value.asInt()})
                                              : printNumber(at, value.asLong());
    return {kind, {at, end}};
  }
  TextBuilder out(arena);
  print(value, out);
  return {kind, out.finish()};
}

Value fromDecimal(const Decimal& number, Kind to, Arena& arena) {
  switch (to) {
    case Kind::Boolean: return Value(!number.digits.empty());
    case Kind::Int: return Value(static_cast<int32_t>(number.lowBits()));
    case Kind::Long: return Value(number.lowBits());
    case Kind::Float: return orNull(bytesToFloat(number.text()));
    case Kind::Double: return orNull(bytesToDouble(number.text()));
    case Kind::BigInteger: return {to, arena.copy(number.rounded(0, Rounding::Down).text())};
    default: return {to, arena.copy(number.text())};
  }
}

Value fromInteger(int64_t value, Kind to, const Zone& zone, Arena& arena) {
  switch (to) {
    case Kind::Boolean: return Value(value != 0);
    case Kind::Int: return Value(static_cast<int32_t>(value));
    case Kind::Long: return Value(value);
    case Kind::Float: return Value(static_cast<float>(value));
    case Kind::Double: return Value(static_cast<double>(value));
    case Kind::DateTime: return {to, DateTime{value, zone}.encode(arena)};
    default: return printed(Value(value), to, arena);
  }
}

Value fromReal(double value, Kind to, const Zone& zone, Arena& arena) {
  switch (to) {
    case Kind::Boolean: return Value(value != 0);
    case Kind::Int: return Value(truncateTo<int32_t>(value));
    case Kind::Float: return Value(static_cast<float>(value));
    case Kind::Double: return Value(value);
    case Kind::BigDecimal:
      if (!std::isfinite(value)) refuse(Value(value), to);
      return fromDecimal(Decimal::of(value), to, arena);
    default: return fromInteger(truncateTo<int64_t>(value), to, zone, arena);
  }
}

// Unlike a bytearray, a chararray saturates below the range and just above it.
template <class Integer>
Value charArrayToInteger(std::string_view text) {
  if (const auto exact = parseInteger(text); exact && std::in_range<Integer>(*exact)) {
    return Value(static_cast<Integer>(*exact));
  }
  const auto real = bytesToDouble(text);
  if (!real || *real > static_cast<double>(std::numeric_limits<Integer>::max()) + 1) return {};
  return Value(truncateTo<Integer>(*real));
}

Value fromText(Value value, const Type& to, const Zone& zone, Arena& arena) {
  const std::string_view text = value.bytes();
  const bool isBytes = value.kind() == Kind::Bytes;
  switch (to.kind()) {
    case Kind::Boolean:
      if (equalsIgnoringCase(text, "true")) return Value(true);
      return equalsIgnoringCase(text, "false") ? Value(false) : Value();
    case Kind::Int: return isBytes ? orNull(bytesToInt(text)) : charArrayToInteger<int32_t>(text);
    case Kind::Long: return isBytes ? orNull(bytesToLong(text)) : charArrayToInteger<int64_t>(text);
    case Kind::Float: return orNull(bytesToFloat(text));
    case Kind::Double: return orNull(bytesToDouble(text));
    case Kind::BigInteger:
    case Kind::BigDecimal: {
      if (isBytes && text.empty()) return {};
      const auto number = Decimal::parse(text);
      if (!number || (to.kind() == Kind::BigInteger && text.find_first_of(".eE") != text.npos)) refuse(value, to);
      return fromDecimal(*number, to.kind(), arena);
    }
    case Kind::CharArray: return Value::text(bytesToText(text, arena));
    case Kind::DateTime: {
      const auto time = parseIsoDateTime(text, zone);
      return time ? Value(Kind::DateTime, time->encode(arena)) : Value();
    }
    default: {
      if (!isBytes) refuse(value, to);
      ValueWriter out(arena);
      return readContainer(text, to, zone, arena, out) ? Value(to.kind(), out.finish()) : Value();
    }
  }
}

bool fitsWidth(Value tuple, const Type& type) {
  return type.fields().empty() || tuple.members().count() == type.fields().size();
}

void putCastMembers(Value container, const Type& to, const Zone& zone, Arena& arena, ValueWriter& out) {
  size_t index = 0;
  for (const Value member : container.members()) {
    const Type& type = to.fieldType(index);
    const bool isKey = container.kind() == Kind::Map && index % 2 == 0;
    ++index;
    if (isKey) {
      out.put(member);
    } else if (!isContainer(member.kind()) || member.kind() != type.kind()) {
      out.put(castValue(member, type, zone, arena));
    } else if (fitsWidth(member, type)) {
      const size_t start = out.open(member.kind());
      putCastMembers(member, type, zone, arena, out);
      out.close(start);
    } else {  // Pig leaves a bag's tuple of another width as it is
      out.put(container.kind() == Kind::Bag ? member : Value());
    }
  }
}

bool canCastMember(const Type& from, const Type& to) { return isByteArray(to.kind()) || canCast(from, to); }

}  // namespace

bool canCast(const Type& from, const Type& to) {
  const auto isPlain = [](Kind kind) { return kind >= Kind::Boolean && kind <= Kind::CharArray; };
  if (isByteArray(from.kind()) || (isPlain(from.kind()) && isPlain(to.kind()))) return true;
  if (from.kind() != to.kind()) return false;
  if (!isContainer(to.kind())) return true;
  if (to.kind() != Kind::Tuple) return canCastMember(from.member(), to.member());
  if (from.fields().empty()) return true;
  if (to.fields().size() > from.fields().size()) return false;
  for (size_t i = 0; i < to.fields().size(); ++i) {
    if (!canCastMember(from.fieldType(i), to.fieldType(i))) return false;
  }
  return true;
}

Value castValue(Value value, const Type& to, const Zone& zone, Arena& arena) {
  const Kind from = value.kind(), kind = to.kind();
  if (value.isNull() || kind == Kind::Any || (from == kind && !isContainer(kind))) return value;
  if (kind == Kind::Bytes) return printed(value, kind, arena);
  if (from == Kind::Bytes || from == Kind::CharArray) return fromText(value, to, zone, arena);
  if (isContainer(from) || isContainer(kind)) {
    if (from != kind) refuse(value, to);
    if (!fitsWidth(value, to)) return {};
    ValueWriter out(arena);
    putCastMembers(value, to, zone, arena, out);
    return {kind, out.finish()};
  }
  if (kind == Kind::CharArray) return printed(value, kind, arena);
  switch (from) {
    case Kind::Boolean: return fromInteger(value.asBoolean(), kind, zone, arena);
    case Kind::Int: return fromInteger(value.asInt(), kind, zone, arena);
    case Kind::Long: return fromInteger(value.asLong(), kind, zone, arena);
    case Kind::Float: return fromReal(value.asFloat(), kind, zone, arena);
    case Kind::Double: return fromReal(value.asDouble(), kind, zone, arena);
    case Kind::DateTime: return fromInteger(DateTime::decode(value.bytes()).millis, kind, zone, arena);
    default:
      if (kind == Kind::DateTime) return fromInteger(Decimal::of(value.bytes()).lowBits(), kind, zone, arena);
      return fromDecimal(Decimal::of(value.bytes()), kind, arena);
  }
}

}  // namespace drover
