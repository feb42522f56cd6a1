// Piggybank's functions on numbers: those of Java's Math.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "engine/functions/families.h"
#include "engine/functions/support/fold.h"
#include "engine/functions/support/real_functions.h"

namespace drover {
namespace {

template <class Real>
Real nextUp(Real x) {
  return std::nextafter(x, std::numeric_limits<Real>::infinity());
}

template <class Real>
int32_t exponentOf(Row& row) {
  using Limits = std::numeric_limits<Real>;
  const auto x = row.get<Real>(0);
  return !std::isfinite(x) ? Limits::max_exponent : std::isnormal(x) ? std::ilogb(x) : Limits::min_exponent - 2;
}

template <class Real>
Real unitInLastPlace(Row& row) {
  using Limits = std::numeric_limits<Real>;
  if (const auto x = row.get<Real>(0); !std::isfinite(x)) return std::abs(x);
  return std::max(std::ldexp(Limits::epsilon(), exponentOf<Real>(row)), Limits::denorm_min());
}

template <class Real>
Real signum(Row& row) {
  const auto x = row.get<Real>(0);
  return x > 0 ? 1 : x < 0 ? -1 : x;
}

// `signature` has {0} for the type, and `stem` ends the names that take one type only.
void addForBothPrecisions(FunctionTable& table, std::string_view name, std::string_view stem,
                          std::string_view signature, std::string_view summary, RowFunction forDoubles,
                          RowFunction forFloats) {
  table.add(name, fmt::format(fmt::runtime(signature), "double"), summary, std::move(forDoubles));
  table.overload(fmt::format(fmt::runtime(signature), "float"), std::move(forFloats));
  for (const auto* type : {"Double", "Float"}) table.alias(fmt::format("{}{}", type, stem), name);
}

void addExtreme(FunctionTable& table, std::string_view name, std::string_view stem, Aggregate aggregate,
                std::string_view summary) {
  const FunctionTable::Setup setup = [aggregate](const Call& call) -> RowFunction {
    return [empty = Fold(aggregate, call.type(0).kind())](Row& row) {
      Fold fold = empty;
      fold.add(row.value(0), row.arena);
      fold.add(row.value(1), row.arena);
      return fold.result(row.arena);
    };
  };
  const auto signature = [&](std::string_view type) {
    return fmt::format("(x: {0}{1}, y: {0}{1}) -> {0}", type, aggregate == Aggregate::Max ? "?" : "");
  };
  table.add(name, signature("double"), summary, setup);
  for (const auto* type : {"int", "long", "float"}) table.overload(signature(type), setup);
  for (const auto* type : {"Double", "Int", "Long", "Float"}) table.alias(fmt::format("{}{}", type, stem), name);
}

}  // namespace

void addPiggybankMath(FunctionTable& table) {
  table.enterPackage(piggybankPackage(".math"));
  for (const auto* name :
       {"ABS",   "IntAbs", "LongAbs", "FloatAbs", "DoubleAbs", "ROUND", "FloatRound", "DoubleRound", "CEIL",
        "FLOOR", "SQRT",   "CBRT",    "EXP",      "LOG",       "LOG10", "SIN",        "COS",         "TAN",
        "ASIN",  "ACOS",   "ATAN",    "SINH",     "COSH",      "TANH",  "RANDOM"}) {
    table.alias(name, name);
  }
  addExtreme(table, "MAX", "Max", Aggregate::Max, "The greater, or the one that is not null.");
  addExtreme(table, "MIN", "Min", Aggregate::Min, "The lesser.");
  addRealFunction2(table, "POW", "x to the power y.", [](double x, double y) {
    return std::abs(x) == 1 && !std::isfinite(y) ? std::numeric_limits<double>::quiet_NaN() : std::pow(x, y);
  });
  addRealFunction2(table, "HYPOT", "The length of (x, y).", std::hypot);
  addRealFunction2(table, "ATAN2", "The angle whose tangent is x / y.", std::atan2);
  addRealFunction2(table, "IEEEremainder", "x less the nearest multiple of y.", std::remainder);
  addRealFunction(table, "RINT", "The nearest whole number; halves go to the even one.", std::rint);
  addRealFunction(table, "LOG1P", "The natural logarithm of 1 + x.", std::log1p);
  addRealFunction(table, "EXPM1", "e to the power x, less 1.", std::expm1);
  addRealFunction(table, "toRadians", "From degrees.", [](double x) { return x / 180 * std::numbers::pi; });
  addRealFunction(table, "toDegrees", "From radians.", [](double x) { return x * 180 / std::numbers::pi; });
  addForBothPrecisions(table, "SIGNUM", "Signum", "(x: {0}) -> {0}", "-1, 0 or 1.", &signum<double>, &signum<float>);
  addForBothPrecisions(table, "ULP", "Ulp", "(x: {0}) -> {0}", "The worth of its last bit.", &unitInLastPlace<double>,
                       &unitInLastPlace<float>);
  addForBothPrecisions(table, "getExponent", "GetExponent", "(x: {0}) -> int", "Its binary exponent.",
                       &exponentOf<double>, &exponentOf<float>);
  addForBothPrecisions(
      table, "NEXTUP", "Nextup", "(x: {0}) -> {0}", "The next greater value.",
      [](Row& row) { return nextUp(row.real(0)); }, [](Row& row) { return nextUp(row.get<float>(0)); });
  addForBothPrecisions(
      table, "nextAfter", "NextAfter", "(x: {0}, toward: double) -> {0}", "The next value in that direction.",
      [](Row& row) { return std::nextafter(row.real(0), row.real(1)); },
      [](Row& row) { return std::nexttoward(row.get<float>(0), row.real(1)); });
  addForBothPrecisions(
      table, "copySign", "CopySign", "(x: {0}, y: {0}) -> {0}", "x with the sign of y.",
      [](Row& row) { return std::copysign(row.real(0), row.real(1)); },
      [](Row& row) { return std::copysign(row.get<float>(0), row.get<float>(1)); });
  table.add("SCALB", "(x: double, power: int) -> double", "x times 2 to that power.",
            [](Row& row) { return std::ldexp(row.real(0), row.integer(1)); });

  table.enterPackage(piggybankPackage(".stats"));
  for (const auto* name : {"COR", "COV"}) table.alias(name, name);
}

}  // namespace drover
