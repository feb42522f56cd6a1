#include "engine/functions/support/fold.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/functions/table.h"
#include "engine/values/big_number.h"
#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/text.h"

namespace drover {
namespace {

bool isNan(Value value) {
  return (value.kind() == Kind::Double && std::isnan(value.asDouble())) ||
         (value.kind() == Kind::Float && std::isnan(value.asFloat()));
}

}  // namespace

Value strictDouble(Value value) {
  if (value.kind() != Kind::Bytes && value.kind() != Kind::CharArray) {
    Arena unused;
    return castValue(value, Kind::Double, {}, unused);
  }
  if (const auto number = bytesToDouble(value.bytes())) return Value(*number);
  if (value.bytes().empty()) return {};
  failCall(fmt::format("{} is not a number", quoteExcerpt(value.bytes())),
           "give the field a numeric type, and such values become null");
}

Kind Fold::resultKind() const {
  const bool isBig = kind_ == Kind::BigInteger || kind_ == Kind::BigDecimal;
  switch (aggregate_) {
    case Aggregate::Count: return Kind::Long;
    case Aggregate::Sum: return isBig ? kind_ : kind_ <= Kind::Long ? Kind::Long : Kind::Double;
    case Aggregate::Average: return isBig ? Kind::BigDecimal : Kind::Double;
    default: return kind_;
  }
}

void Fold::add(Value value, Arena& arena) {
  if (value.kind() != kind_ && !value.isNull() && aggregate_ != Aggregate::Count) {
    value = kind_ == Kind::Double ? strictDouble(value) : castValue(value, kind_, {}, arena);
  }
  if (value.isNull()) return;
  ++count_;
  if (aggregate_ == Aggregate::Count) return;
  if (aggregate_ == Aggregate::Min || aggregate_ == Aggregate::Max) {
    if (isNan(best_)) return;
    const auto order = compareValues(value, best_);
    if (count_ == 1 || isNan(value) || (aggregate_ == Aggregate::Min ? order < 0 : order > 0)) best_ = value;
    return;
  }
  switch (kind_) {
    case Kind::Int: wholeSum_ += value.asInt(); break;
    case Kind::Long: wholeSum_ += value.asLong(); break;
    case Kind::Float: realSum_ += value.asFloat(); break;
    case Kind::Double: realSum_ += value.asDouble(); break;
    default: bigSum_ = addBig(count_ == 1 ? "0" : bigSum_, value.bytes());
  }
}

void Fold::addFirstFields(Members bag, Arena& arena) {
  const bool isWhole = kind_ == Kind::Int || kind_ == Kind::Long;
  const auto whole = [this](Value value) { return kind_ == Kind::Int ? value.asInt() : value.asLong(); };
  for (const Value tuple : bag) {
    const Value value = tuple.members().next();
    if (!isWhole || value.kind() != kind_) {
      add(value, arena);
      continue;
    }
    if (aggregate_ == Aggregate::Min || aggregate_ == Aggregate::Max) {
      const bool wins = count_ == 0 || (whole(value) < whole(best_)) == (aggregate_ == Aggregate::Min);
      best_ = wins ? value : best_;
    }
    wholeSum_ += whole(value);
    ++count_;
  }
}

Value Fold::result(Arena& arena) const {
  if (aggregate_ == Aggregate::Count) return Value(count_);
  if (count_ == 0 || aggregate_ == Aggregate::Min || aggregate_ == Aggregate::Max) return best_;
  const bool isSum = aggregate_ == Aggregate::Sum;
  const auto whole = static_cast<int64_t>(wholeSum_);
  if (kind_ <= Kind::Long) return isSum ? Value(whole) : Value(static_cast<double>(whole) / count_);
  if (kind_ <= Kind::Double) return Value(isSum ? realSum_ : realSum_ / count_);
  if (isSum) return {kind_, arena.copy(bigSum_)};
  constexpr int64_t kAverageDigits = 34;
  const Decimal average =
      divideBigToPrecision(Decimal::of(bigSum_), Decimal::of(std::to_string(count_)), kAverageDigits);
  return {Kind::BigDecimal, arena.copy(average.text())};
}

}  // namespace drover
