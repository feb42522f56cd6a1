// Pig's functions on numbers.
#include <fmt/format.h>

#include <cmath>

#include "engine/functions/families.h"
#include "engine/functions/support/random.h"
#include "engine/functions/support/real_functions.h"
#include "engine/values/big_number.h"
#include "engine/values/cast.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

template <class Number>
Number absolute(Row& row) {
  const auto value = row.get<Number>(0);
  if constexpr (std::is_integral_v<Number>) {
    return value < 0 ? -static_cast<std::make_unsigned_t<Number>>(value) : value;
  } else {
    return std::abs(value);
  }
}

std::string_view absoluteBig(Row& row) { return row.text(0).substr(row.text(0).starts_with('-')); }

template <class Integer>
Integer roundHalfUp(double value) {
  const double below = std::floor(value);
  return truncateTo<Integer>(below + static_cast<int>(value - below >= 0.5));
}

// Rounds the digits that the value prints as.
double roundTo(double value, int32_t places, int32_t mode) {
  if (mode < 0 || mode > static_cast<int32_t>(Rounding::Unnecessary))
    failCall(fmt::format("unknown rounding mode {}", mode));
  const auto rounding = static_cast<Rounding>(mode);
  if (!std::isfinite(value)) return value;
  if (rounding >= Rounding::HalfUp && rounding <= Rounding::HalfEven) {
    if (const auto units = nearestUnits(value, places)) return *units / kPowersOfTen[places];
  }
  const Decimal digits = Decimal::of(value);
  return places >= digits.scale ? value + 0.0 : *bytesToDouble(digits.rounded(places, rounding).text());
}

template <class Real>
Real roundArgumentTo(Row& row) {
  return roundTo(row.get<Real>(0), row.integer(1),
                 row.size() > 2 ? row.integer(2) : static_cast<int32_t>(Rounding::HalfEven));
}

// The function, and each of its signatures under a name of its own, such as IntAbs.
struct Variant {
  std::string_view name, signature;
  RowFunction function;
};

void addVariants(FunctionTable& table, std::string_view name, std::string_view summary,
                 std::initializer_list<Variant> variants) {
  table.add(name, variants.begin()->signature, summary, variants.begin()->function);
  for (const Variant& variant : std::span(variants).subspan(1)) table.overload(variant.signature, variant.function);
  for (const Variant& variant : variants) {
    table.add(variant.name, variant.signature, fmt::format("`{}` for this type.", name), variant.function);
  }
}

RowFunction random(const Call& call) {
  call.binding.repeatable = false;
  return [random = Random()](Row&) mutable { return random.fraction(); };
}

// Pig numbers its tasks. Here each thread's kernel draws a number, since it may run in another process.
RowFunction uniqueId(const Call& call) {
  call.binding.repeatable = false;
  return [random = Random(), task = uint64_t{0}, next = uint64_t{0}](Row&) mutable {
    if (next == 0) task = random.bits() >> 1;
    return fmt::format("{}-{}", task, next++);
  };
}

}  // namespace

void addMath(FunctionTable& table) {
  addVariants(table, "ABS", "The absolute value. That of the least int or long is itself.",
              {{"DoubleAbs", "(x: double) -> double", [](Row& row) { return absolute<double>(row); }},
               {"IntAbs", "(x: int) -> int", [](Row& row) { return absolute<int32_t>(row); }},
               {"LongAbs", "(x: long) -> long", [](Row& row) { return absolute<int64_t>(row); }},
               {"FloatAbs", "(x: float) -> float", [](Row& row) { return absolute<float>(row); }},
               {"BigIntegerAbs", "(x: biginteger) -> biginteger", &absoluteBig},
               {"BigDecimalAbs", "(x: bigdecimal) -> bigdecimal", &absoluteBig}});
  addVariants(table, "ROUND", "The nearest whole number; halves go up. An int or long passes through float.",
              {{"DoubleRound", "(x: double) -> long", [](Row& row) { return roundHalfUp<int64_t>(row.real(0)); }},
               {"FloatRound", "(x: float) -> int", [](Row& row) { return roundHalfUp<int32_t>(row.get<float>(0)); }}});
  addVariants(table, "ROUND_TO",
              "Rounds the printed digits. `mode` is a Java `RoundingMode` from 0 to 7; by default 6, half to even.",
              {{"DoubleRoundTo", "(x: double, places: int, [mode: int]) -> double", &roundArgumentTo<double>},
               {"FloatRoundTo", "(x: float, places: int, [mode: int]) -> float", &roundArgumentTo<float>}});
  addRealFunction(table, "CEIL", "Rounds up.", std::ceil);
  addRealFunction(table, "FLOOR", "Rounds down.", std::floor);
  addRealFunction(table, "SQRT", "The square root.", std::sqrt);
  // The C library's double version misses even exact cubes.
  addRealFunction(table, "CBRT", "The cube root.",
                  [](double x) -> double { return std::cbrt(static_cast<long double>(x)); });
  addRealFunction(table, "EXP", "e to the power x.", std::exp);
  addRealFunction(table, "LOG", "The natural logarithm.", std::log);
  addRealFunction(table, "LOG10", "The logarithm to base 10.", std::log10);
  addRealFunction(table, "SIN", "The sine. Angles are in radians.", std::sin);
  addRealFunction(table, "COS", "The cosine.", std::cos);
  addRealFunction(table, "TAN", "The tangent.", std::tan);
  addRealFunction(table, "ASIN", "The arc sine.", std::asin);
  addRealFunction(table, "ACOS", "The arc cosine.", std::acos);
  addRealFunction(table, "ATAN", "The arc tangent.", std::atan);
  addRealFunction(table, "SINH", "The hyperbolic sine.", std::sinh);
  addRealFunction(table, "COSH", "The hyperbolic cosine.", std::cosh);
  addRealFunction(table, "TANH", "The hyperbolic tangent.", std::tanh);
  table.add("RANDOM", "() -> double", "From 0 up to, but not including, 1.", random);
  table.add("UniqueID", "() -> chararray", "Two numbers and a hyphen, different for each row.", uniqueId);
}

}  // namespace drover
