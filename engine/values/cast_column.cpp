#include "engine/values/cast_column.h"

#include "engine/values/cast.h"
#include "engine/values/container_text.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

// Bytes and chararrays agree on plain digits; everything else is left to castValue.
template <class Integer>
Column textToIntegers(const Column& from, size_t rows, const Type& to, Arena& arena) {
  const Column out = Column::uninitialised(to.kind(), rows, arena);
  for (size_t row = 0; row < rows; ++row) {
    int64_t value = 0;
    if (readPlainInteger(from.texts()[row], value) && std::in_range<Integer>(value) && !from.nulls[row]) [[likely]] {
      out.set(row, static_cast<Integer>(value));
    } else {
      out.setValue(row, castValue(from.value(row), to, {}, arena), arena);
    }
  }
  return out;
}

Column textToDoubles(const Column& from, size_t rows, Arena& arena) {
  const Column out = Column::uninitialised(Kind::Double, rows, arena);
  for (size_t row = 0; row < rows; ++row) {
    out.nulls[row] = from.nulls[row];
    if (readShortDecimal(from.texts()[row], out.as<double>()[row])) continue;
    const auto value = bytesToDouble(from.texts()[row]);
    out.as<double>()[row] = value.value_or(0);
    out.nulls[row] |= !value;
  }
  return out;
}

Column bytesToTexts(const Column& from, size_t rows, Arena& arena) {
  size_t row = 0;
  while (row < rows && isAscii(from.texts()[row])) ++row;
  if (row == rows) return {Kind::CharArray, from.data, from.nulls};
  const Column out{Kind::CharArray, arena.allocate<std::string_view>(rows), from.nulls};
  for (size_t i = 0; i < rows; ++i) out.texts()[i] = i < row ? from.texts()[i] : bytesToText(from.texts()[i], arena);
  return out;
}

template <class From, class To>
Column widen(const Column& from, size_t rows, Kind to, Arena& arena) {
  To* values = arena.allocate<To>(rows);
  std::copy_n(from.as<From>(), rows, values);
  return {to, values, from.nulls};
}

}  // namespace

Column castColumn(const Column& from, size_t rows, const Type& to, const Zone& zone, Arena& arena) {
  const Kind kind = to.kind();
  if (from.kind == kind && !isContainer(kind)) return from;
  if (from.kind == Kind::Bytes || from.kind == Kind::CharArray) {
    if (kind == Kind::Int) return textToIntegers<int32_t>(from, rows, to, arena);
    if (kind == Kind::Long) return textToIntegers<int64_t>(from, rows, to, arena);
    if (kind == Kind::Double) return textToDoubles(from, rows, arena);
    if (kind == Kind::CharArray) return bytesToTexts(from, rows, arena);
  }
  if (from.kind == Kind::Int && kind == Kind::Long) return widen<int32_t, int64_t>(from, rows, kind, arena);
  if (kind == Kind::Double) {
    if (from.kind == Kind::Int) return widen<int32_t, double>(from, rows, kind, arena);
    if (from.kind == Kind::Long) return widen<int64_t, double>(from, rows, kind, arena);
    if (from.kind == Kind::Float) return widen<float, double>(from, rows, kind, arena);
  }
  const Column out = Column::uninitialised(kind, rows, arena);
  ValueWriter writer(arena);
  for (size_t row = 0; row < rows; ++row) {
    const Value value = from.value(row);
    if (value.kind() == Kind::Bytes && isContainer(kind)) {
      out.nulls[row] = !readContainer(value.bytes(), to, zone, arena, writer);
      out.texts()[row] = writer.finish();
    } else {
      out.setValue(row, castValue(value, to, zone, arena), arena);
    }
  }
  return out;
}

}  // namespace drover
