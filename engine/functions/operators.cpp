#include "engine/functions/operators.h"

#include <fmt/format.h>

#include <cmath>
#include <type_traits>

#include "diagnostics/error.h"
#include "engine/functions/support/nulls.h"
#include "engine/functions/support/value_place.h"
#include "engine/values/big_number.h"
#include "engine/values/cast_column.h"
#include "engine/values/compare.h"
#include "engine/values/ordered_bits.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

// At -O2 GCC leaves loops of unknown length scalar.
#if defined(__GNUC__) && !defined(__clang__)
#define DROVER_VECTORISED [[gnu::optimize("vect-cost-model=dynamic")]]
#else
#define DROVER_VECTORISED
#endif

namespace drover {
namespace {

using Columns = std::span<const Column>;

Column nullWhereEitherIs(Kind kind, Columns operands, size_t rows, Arena& arena) {
  const Column out = Column::uninitialised(kind, rows, arena);
  std::memcpy(out.nulls, operands.front().nulls, rows);
  addNulls(out, operands.back(), rows);
  return out;
}

[[noreturn]] void failModulo() { throw Error(Fault::Data, "'%' by zero", {}, "guard it: (b == 0 ? null : a % b)"); }

template <class T>
void divide(bool modulo, const T* a, const T* b, const Column& out, size_t rows) {
  T* result = out.as<T>();
  for (size_t row = 0; row < rows; ++row) {
    if constexpr (std::is_floating_point_v<T>) {
      result[row] = modulo ? std::fmod(a[row], b[row]) : a[row] / b[row];
      out.nulls[row] |= !modulo && b[row] == 0 && !std::signbit(b[row]);
    } else if (b[row] == 0) {
      if (modulo && !out.nulls[row]) failModulo();
      result[row] = 0;
      out.nulls[row] = true;
    } else if (b[row] == -1) {  // the processor traps on the least integer
      result[row] = modulo ? 0 : -static_cast<std::make_unsigned_t<T>>(a[row]);
    } else {
      result[row] = modulo ? a[row] % b[row] : a[row] / b[row];
    }
  }
}

// `Wrapping` is T, or the unsigned type in which its overflow is defined.
template <class T, class Wrapping>
DROVER_VECTORISED void compute(Arithmetic operation, Columns operands, const Column& out, size_t rows) {
  const auto* a = static_cast<const Wrapping*>(operands.front().data);
  const auto* b = static_cast<const Wrapping*>(operands.back().data);
  auto* result = static_cast<Wrapping*>(out.data);
  if (operation == Arithmetic::Add) {
    for (size_t row = 0; row < rows; ++row) result[row] = a[row] + b[row];
  } else if (operation == Arithmetic::Subtract) {
    for (size_t row = 0; row < rows; ++row) result[row] = a[row] - b[row];
  } else if (operation == Arithmetic::Multiply) {
    for (size_t row = 0; row < rows; ++row) result[row] = a[row] * b[row];
  } else if (operation == Arithmetic::Negate) {
    for (size_t row = 0; row < rows; ++row) result[row] = -a[row];
  } else {
    divide(operation == Arithmetic::Modulo, operands[0].as<T>(), operands[1].as<T>(), out, rows);
  }
}

std::optional<std::string> computeBig(Arithmetic operation, Kind kind, std::string_view a, std::string_view b) {
  if (operation == Arithmetic::Add) return addBig(a, b);
  if (operation == Arithmetic::Subtract) return subtractBig(a, b);
  if (operation == Arithmetic::Multiply) return multiplyBig(a, b);
  if (operation == Arithmetic::Negate) return negateBig(a);
  const Decimal x = Decimal::of(a), y = Decimal::of(b);
  if (operation == Arithmetic::Modulo) {
    if (y.digits.empty()) failModulo();
    return subtractBig(a, multiplyBig(divideBig(x, y, 0, y.negative ? Rounding::Ceiling : Rounding::Floor).text(), b));
  }
  if (y.digits.empty()) return {};
  if (kind == Kind::BigInteger) return divideBig(x, y, 0, Rounding::Down).text();
  return divideBig(x, y, std::max<int64_t>(6, x.scale + std::ssize(y.digits) + 1), Rounding::HalfUp).text();
}

// Which of less, equal and greater make a comparison true.
struct Outcomes {
  bool less, equal, greater;
};

Outcomes outcomesOf(Comparison comparison) {
  switch (comparison) {
    case Comparison::Equal: return {false, true, false};
    case Comparison::NotEqual: return {true, false, true};
    case Comparison::Less: return {true, false, false};
    case Comparison::LessOrEqual: return {true, true, false};
    case Comparison::Greater: return {false, false, true};
    default: return {false, true, true};
  }
}

template <class T>
DROVER_VECTORISED void compareNumbers(Outcomes wanted, Columns operands, bool* result, size_t rows) {
  const auto* a = static_cast<const T*>(operands[0].data);
  const auto* b = static_cast<const T*>(operands[1].data);
  for (size_t row = 0; row < rows; ++row) {
    std::conditional_t<std::is_integral_v<T>, T, int64_t> x, y;
    if constexpr (std::is_integral_v<T>) {
      x = a[row], y = b[row];
    } else {
      x = orderedBits(a[row]), y = orderedBits(b[row]);
    }
    result[row] = ((x < y) & wanted.less) | ((x == y) & wanted.equal) | ((x > y) & wanted.greater);
  }
}

void compareOthers(Outcomes wanted, Kind kind, Columns operands, bool* result, size_t rows) {
  if (wanted.less == wanted.greater && (kind == Kind::CharArray || kind == Kind::Bytes)) {
    const std::string_view *a = operands[0].texts(), *b = operands[1].texts();
    for (size_t row = 0; row < rows; ++row) result[row] = sameBytes(a[row], b[row]) == wanted.equal;
    return;
  }
  const auto instant = [](std::string_view time) {
    return time.empty() ? 0 : std::byteswap(loadUnaligned<uint64_t>(time.data()));
  };
  for (size_t row = 0; row < rows; ++row) {
    const auto order = kind == Kind::CharArray ? compareText(operands[0].texts()[row], operands[1].texts()[row])
                       : kind == Kind::DateTime
                           ? instant(operands[0].texts()[row]) <=> instant(operands[1].texts()[row])
                           : compareValues(operands[0].value(row), operands[1].value(row));
    result[row] = ((order < 0) & wanted.less) | ((order == 0) & wanted.equal) | ((order > 0) & wanted.greater);
  }
}

// Empty text is a missing value, not a malformed one.
void noteNewNulls(const Column& before, const Column& after, size_t rows, const std::string& what, Context& context) {
  if (before.nulls == after.nulls || std::memcmp(before.nulls, after.nulls, rows) == 0) return;
  size_t count = 0;
  Value least;
  for (size_t row = 0; row < rows; ++row) {
    const Value value = after.nulls[row] ? before.value(row) : Value();
    if (!isHeldAsBytes(value.kind()) || value.bytes().empty()) continue;
    if (count++ == 0 || value.bytes() < least.bytes()) least = value;
  }
  if (count == 0) return;
  const std::string text = toText(least);
  context.noteNulls(what, count, {text, 0}, [text, &context] {
    const auto place = placeOfValue(text, context);
    return "the value " + quoteExcerpt(text) + (place.empty() ? "" : ", as in " + place);
  });
}

}  // namespace

Kernel arithmeticKernel(Arithmetic operation, Kind operands) {
  return [operation, operands](Columns arguments, size_t rows, Arena& arena) {
    const Column out = nullWhereEitherIs(operands, arguments, rows, arena);
    switch (operands) {
      case Kind::Int: compute<int32_t, uint32_t>(operation, arguments, out, rows); break;
      case Kind::Long: compute<int64_t, uint64_t>(operation, arguments, out, rows); break;
      case Kind::Float: compute<float, float>(operation, arguments, out, rows); break;
      case Kind::Double: compute<double, double>(operation, arguments, out, rows); break;
      default:
        for (size_t row = 0; row < rows; ++row) {
          const auto a = arguments.front().texts()[row], b = arguments.back().texts()[row];
          const auto result = out.nulls[row] ? std::nullopt : computeBig(operation, operands, a, b);
          out.setValue(row, result ? Value(operands, arena.copy(*result)) : Value(), arena);
        }
    }
    return out;
  };
}

Kernel comparisonKernel(Comparison comparison, Kind operands) {
  return [wanted = outcomesOf(comparison), operands](Columns arguments, size_t rows, Arena& arena) {
    const Column out = nullWhereEitherIs(Kind::Boolean, arguments, rows, arena);
    bool* result = out.as<bool>();
    switch (operands) {
      case Kind::Int: compareNumbers<int32_t>(wanted, arguments, result, rows); break;
      case Kind::Long: compareNumbers<int64_t>(wanted, arguments, result, rows); break;
      case Kind::Float: compareNumbers<float>(wanted, arguments, result, rows); break;
      case Kind::Double: compareNumbers<double>(wanted, arguments, result, rows); break;
      default: compareOthers(wanted, operands, arguments, result, rows);
    }
    return out;
  };
}

Kernel castKernel(const Type& from, const Type& to, const Span& span, Context& context) {
  if (from == to) return [](Columns arguments, size_t, Arena&) { return arguments[0]; };
  const auto what = fmt::format("the cast to {}{}", to.describe(), span ? " at " + span.place() : "");
  return [to, what, &context](Columns arguments, size_t rows, Arena& arena) {
    const Column out = castColumn(arguments[0], rows, to, context.settings.zone, arena);
    noteNewNulls(arguments[0], out, rows, what, context);
    return out;
  };
}

}  // namespace drover
