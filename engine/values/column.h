// Columns of values: what loaders produce, kernels compute on and storers write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/values/arena.h"
#include "engine/values/value.h"

namespace drover {

// The most rows that a source puts in a batch. Kernels take any number.
constexpr size_t kBatchRows = 2048;

// Bytes for each row of a column.
constexpr size_t slotWidth(Kind kind) { return isHeldAsBytes(kind) ? sizeof(std::string_view) : numberWidth(kind); }

// A view of two arrays, cheap to copy. `data` holds bool, int32_t, int64_t, float, double or std::string_view, as
// value.h says; a column of Any holds tagged values that are not null. What `data` holds for a null row is harmless:
// any number, or an empty view. Columns share arrays, so only their maker writes to them.
struct Column {
  Kind kind = Kind::Any;
  void* data = nullptr;
  bool* nulls = nullptr;

  static Column make(Kind kind, size_t rows, Arena& arena);           // all null
  static Column uninitialised(Kind kind, size_t rows, Arena& arena);  // the caller fills both arrays
  static Column repeat(Kind kind, Value value, size_t rows, Arena& arena);

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
  std::string_view* texts() const { return as<std::string_view>(); }

  Value value(size_t row) const {
    if (nulls[row]) return {};
    switch (kind) {
      case Kind::Boolean: return Value(as<bool>()[row]);
      case Kind::Int: return Value(as<int32_t>()[row]);
      case Kind::Long: return Value(as<int64_t>()[row]);
      case Kind::Float: return Value(as<float>()[row]);
      case Kind::Double: return Value(as<double>()[row]);
      case Kind::Any: return Value::decode(texts()[row]);
      default: return {kind, texts()[row]};
    }
  }

  // T is the type that `data` holds.
  template <class T>
  void set(size_t row, T value) const {
    as<T>()[row] = value;
    nulls[row] = false;
  }

  // Takes null, or a value of the column's kind; a column of Any takes every kind. Bytes are not copied otherwise.
  void setValue(size_t row, Value value, Arena& arena) const {
    nulls[row] = value.isNull();
    if (kind == Kind::Any) {
      texts()[row] = value.isNull() ? std::string_view() : tag(value, arena);
    } else if (isHeldAsBytes(kind)) {
      texts()[row] = value.bytes();
    } else if (kind == Kind::Boolean) {
      as<bool>()[row] = value.asBoolean();
    } else if (const uint64_t bits = value.bits(); numberWidth(kind) == 4) {
      std::memcpy(as<char>() + 4 * row, &bits, 4);
    } else {
      std::memcpy(as<char>() + 8 * row, &bits, 8);
    }
  }

  Column from(size_t row) const { return {kind, as<char>() + row * slotWidth(kind), nulls + row}; }
  Column gather(std::span<const uint32_t> rows, Arena& arena) const;
  void scatter(std::span<const uint32_t> rows, const Column& values) const;  // row `rows[i]` gets row i of `values`
  Column copy(size_t rows, Arena& arena) const;                              // with the bytes that it points to

 private:
  static std::string_view tag(Value value, Arena& arena);
};

struct Batch {
  std::vector<Column> columns;
  size_t rows = 0;
};

}  // namespace drover
