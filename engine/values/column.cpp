#include "engine/values/column.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace drover {
namespace {

// Calls `work` with a null pointer to a type as wide as the kind's slots.
template <class Work>
void withSlot(Kind kind, Work work) {
  switch (slotWidth(kind)) {
    case 1: return work(static_cast<std::array<char, 1>*>(nullptr));
    case 4: return work(static_cast<std::array<char, 4>*>(nullptr));
    case 8: return work(static_cast<std::array<char, 8>*>(nullptr));
    default: return work(static_cast<std::string_view*>(nullptr));
  }
}

}  // namespace

Column Column::uninitialised(Kind kind, size_t rows, Arena& arena) {
  return {kind, arena.allocate(rows * slotWidth(kind)), arena.allocate<bool>(rows)};
}

Column Column::make(Kind kind, size_t rows, Arena& arena) {
  const Column column = uninitialised(kind, rows, arena);
  std::memset(column.data, 0, rows * slotWidth(kind));
  std::memset(column.nulls, 1, rows);
  return column;
}

Column Column::repeat(Kind kind, Value value, size_t rows, Arena& arena) {
  const Column column = uninitialised(kind, std::max<size_t>(rows, 1), arena);
  column.setValue(0, value, arena);
  std::memset(column.nulls, value.isNull(), rows);
  withSlot(kind, [&]<class T>(T*) { std::fill_n(column.as<T>(), rows, T(*column.as<T>())); });
  return column;
}

Column Column::gather(std::span<const uint32_t> rows, Arena& arena) const {
  const Column out = uninitialised(kind, rows.size(), arena);
  withSlot(kind, [&]<class T>(T*) {
    const T* values = as<T>();
    const bool* isNull = nulls;
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t row = rows[i];
      out.as<T>()[i] = values[row];
      out.nulls[i] = isNull[row];
    }
  });
  return out;
}

void Column::scatter(std::span<const uint32_t> rows, const Column& values) const {
  withSlot(kind, [&]<class T>(T*) {
    for (size_t i = 0; i < rows.size(); ++i) {
      as<T>()[rows[i]] = values.as<T>()[i];
      nulls[rows[i]] = values.nulls[i];
    }
  });
}

Column Column::copy(size_t rows, Arena& arena) const {
  const Column out = uninitialised(kind, rows, arena);
  std::memcpy(out.nulls, nulls, rows);
  if (isHeldAsBytes(kind)) {
    for (size_t row = 0; row < rows; ++row) out.texts()[row] = arena.copy(texts()[row]);
  } else {
    std::memcpy(out.data, data, rows * slotWidth(kind));
  }
  return out;
}

std::string_view Column::tag(Value value, Arena& arena) {
  const auto kind = static_cast<char>(value.kind());
  if (!isHeldAsBytes(value.kind())) {
    char* at = arena.allocate(9);
    const uint64_t bits = value.bits();
    at[0] = kind;
    std::memcpy(at + 1, &bits, 8);
    return {at, 1 + numberWidth(value.kind())};
  }
  const auto bytes = value.bytes();
  const auto length = static_cast<uint32_t>(bytes.size());
  char* at = arena.allocate(6 + bytes.size());
  at[0] = kind;
  at[1] = static_cast<char>(255);
  std::memcpy(at + 2, &length, 4);
  std::ranges::copy(bytes, at + 6);
  return {at, 6 + bytes.size()};
}

}  // namespace drover
