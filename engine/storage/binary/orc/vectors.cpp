#include "engine/storage/binary/orc/vectors.h"

#include <fmt/format.h>

#include <stdexcept>

#include "diagnostics/error.h"
#include "engine/values/calendar.h"
#include "engine/values/cast.h"
#include "engine/values/text.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;
using Range = NestedColumn::Range;

constexpr int64_t kSecondMicros = 1'000'000;

// The first for each of our kinds is the one that is written.
constexpr std::pair<Hive, orc::TypeKind> kScalars[] = {
    {Hive::Boolean, orc::BOOLEAN},     {Hive::TinyInt, orc::BYTE},
    {Hive::SmallInt, orc::SHORT},      {Hive::Int, orc::INT},
    {Hive::BigInt, orc::LONG},         {Hive::Float, orc::FLOAT},
    {Hive::Double, orc::DOUBLE},       {Hive::String, orc::STRING},
    {Hive::String, orc::VARCHAR},      {Hive::String, orc::CHAR},
    {Hive::Binary, orc::BINARY},       {Hive::Date, orc::DATE},
    {Hive::Timestamp, orc::TIMESTAMP}, {Hive::Timestamp, orc::TIMESTAMP_INSTANT},
};

// For plain numbers: calls `work` with the library's, and a zero of the type of ours.
template <class Work>
bool withNumbers(Hive kind, orc::ColumnVectorBatch& vector, Work work) {
  switch (kind) {
    case Hive::Boolean: work(dynamic_cast<orc::ByteVectorBatch&>(vector).data.data(), bool()); return true;
    case Hive::TinyInt: work(dynamic_cast<orc::ByteVectorBatch&>(vector).data.data(), int32_t()); return true;
    case Hive::SmallInt: work(dynamic_cast<orc::ShortVectorBatch&>(vector).data.data(), int32_t()); return true;
    case Hive::Int: work(dynamic_cast<orc::IntVectorBatch&>(vector).data.data(), int32_t()); return true;
    case Hive::BigInt: work(dynamic_cast<orc::LongVectorBatch&>(vector).data.data(), int64_t()); return true;
    case Hive::Date: work(dynamic_cast<orc::LongVectorBatch&>(vector).data.data(), int32_t()); return true;
    case Hive::Float: work(dynamic_cast<orc::FloatVectorBatch&>(vector).data.data(), float()); return true;
    case Hive::Double: work(dynamic_cast<orc::DoubleVectorBatch&>(vector).data.data(), double()); return true;
    default: return false;
  }
}

// Of an array or map.
struct Lists {
  int64_t* offsets;
  std::vector<orc::ColumnVectorBatch*> children;
};

Lists listsOf(orc::ColumnVectorBatch& vector) {
  if (auto* maps = dynamic_cast<orc::MapVectorBatch*>(&vector)) {
    return {maps->offsets.data(), {maps->keys.get(), maps->elements.get()}};
  }
  auto& arrays = dynamic_cast<orc::ListVectorBatch&>(vector);
  return {arrays.offsets.data(), {arrays.elements.get()}};
}

void writeDecimals(const NestedColumn& column, const HiveType& type, orc::ColumnVectorBatch& vector) {
  const auto* values = column.as<Unscaled>();
  if (auto* narrow = dynamic_cast<orc::Decimal64VectorBatch*>(&vector)) {
    narrow->precision = type.precision;
    narrow->scale = type.scale;
    for (size_t row = 0; row < column.rows; ++row) narrow->values[row] = static_cast<int64_t>(values[row].digits);
    return;
  }
  auto& wide = dynamic_cast<orc::Decimal128VectorBatch&>(vector);
  wide.precision = type.precision;
  wide.scale = type.scale;
  for (size_t row = 0; row < column.rows; ++row) {
    wide.values[row] = {static_cast<int64_t>(values[row].digits >> 64), static_cast<uint64_t>(values[row].digits)};
  }
}

void readDecimals(orc::ColumnVectorBatch& vector, NestedColumn& column, Arena& arena) {
  if (auto* narrow = dynamic_cast<orc::Decimal64VectorBatch*>(&vector)) {
    return column.fill<Unscaled>(arena, [&](size_t row) { return narrow->values[row]; });
  }
  const orc::Int128* wide = dynamic_cast<orc::Decimal128VectorBatch&>(vector).values.data();
  column.fill<Unscaled>(arena, [&](size_t row) {
    return static_cast<__int128_t>(wide[row].getHighBits()) << 64 | wide[row].getLowBits();
  });
}

void readStrings(orc::ColumnVectorBatch& vector, bool isText, NestedColumn& column, Arena& arena) {
  auto& strings = dynamic_cast<orc::StringVectorBatch&>(vector);
  char* const* starts = strings.data.data();
  const int64_t* sizes = strings.length.data();
  column.fill<std::string_view>(arena, [&](size_t row) {
    if (sizes[row] < 0) throw std::runtime_error("a string has a negative length");
    const std::string_view bytes(starts[row], sizes[row]);
    return !isText || isAscii(bytes) ? bytes : bytesToText(bytes, arena);
  });
}

void readLists(orc::ColumnVectorBatch& vector, const HiveType& type, NestedColumn& column, Arena& arena) {
  const auto [offsets, children] = listsOf(vector);
  const auto total = static_cast<uint64_t>(offsets[column.rows]);
  column.fill<Range>(arena, [&](size_t row) {
    const Range range(offsets[row], offsets[row + 1] - offsets[row]);
    if (range.offset > total || range.length > total - range.offset) throw std::runtime_error("a list has no end");
    return range;
  });
  for (size_t i = 0; i < children.size(); ++i) {
    column.children.push_back(readOrcVector(*children[i], total, type.children[i], arena));
  }
}

}  // namespace

std::unique_ptr<orc::Type> orcType(const HiveType& type) {
  switch (type.kind) {
    case Hive::Decimal: return orc::createDecimalType(type.precision, type.scale);
    case Hive::Array: return orc::createListType(orcType(type.children[0]));
    case Hive::Map: return orc::createMapType(orcType(type.children[0]), orcType(type.children[1]));
    case Hive::Struct: {
      auto members = orc::createStructType();
      for (size_t i = 0; i < type.names.size(); ++i) members->addStructField(type.names[i], orcType(type.children[i]));
      return members;
    }
    default:
      return orc::createPrimitiveType(
          std::ranges::find(kScalars, type.kind, [](auto pair) { return pair.first; })->second);
  }
}

HiveType hiveTypeOfOrc(const orc::Type& type) {
  const orc::TypeKind kind = type.getKind();
  for (const auto& [ours, theirs] : kScalars) {
    if (theirs == kind) return {ours};
  }
  if (kind == orc::DECIMAL) {
    if (type.getPrecision() == 0) return {Hive::Decimal, 38, 6};  // as the library reads those of Hive 0.11
    if (type.getPrecision() > 38 || type.getScale() > 38) throw std::runtime_error("a decimal has too many digits");
    return {Hive::Decimal, static_cast<int>(type.getPrecision()), static_cast<int>(type.getScale())};
  }
  HiveType container{kind == orc::LIST ? Hive::Array : kind == orc::MAP ? Hive::Map : Hive::Struct};
  for (uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
    container.children.push_back(hiveTypeOfOrc(*type.getSubtype(i)));
    if (container.kind != Hive::Struct) continue;
    container.names.push_back(kind == orc::STRUCT ? type.getFieldName(i) : fmt::format("tag_{}", i));
  }
  return container;
}

void writeOrcVector(const NestedColumn& column, const HiveType& type, orc::ColumnVectorBatch& vector) {
  const size_t rows = column.rows;
  vector.resize(rows);
  vector.numElements = rows;
  vector.hasNulls = rows > 0 && std::memchr(column.nulls, 1, rows) != nullptr;
  std::transform(column.nulls, column.nulls + rows, vector.notNull.data(), std::logical_not());
  const auto copy = [&]<class Theirs, class Ours>(Theirs* values, Ours) {
    std::copy_n(column.as<Ours>(), rows, values);
  };
  if (withNumbers(type.kind, vector, copy)) return;
  if (type.kind == Hive::Decimal) return writeDecimals(column, type, vector);
  if (type.kind == Hive::Timestamp) {
    auto& times = dynamic_cast<orc::TimestampVectorBatch&>(vector);
    for (size_t row = 0; row < rows; ++row) {
      times.data[row] = floorDivide(column.as<int64_t>()[row], kSecondMicros);
      times.nanoseconds[row] = floorModulo(column.as<int64_t>()[row], kSecondMicros) * 1000;
    }
  } else if (type.children.empty()) {
    auto& strings = dynamic_cast<orc::StringVectorBatch&>(vector);
    char** starts = strings.data.data();
    int64_t* sizes = strings.length.data();
    for (size_t row = 0; row < rows; ++row) {
      const std::string_view bytes = column.as<std::string_view>()[row];
      starts[row] = const_cast<char*>(bytes.empty() ? "" : bytes.data());
      sizes[row] = std::ssize(bytes);
    }
  } else if (type.kind == Hive::Struct) {
    const auto& members = dynamic_cast<orc::StructVectorBatch&>(vector).fields;
    for (size_t i = 0; i < members.size(); ++i) writeOrcVector(column.children[i], type.children[i], *members[i]);
  } else {
    const auto [offsets, children] = listsOf(vector);
    for (size_t row = 0; row < rows; ++row) offsets[row] = static_cast<int64_t>(column.as<Range>()[row].offset);
    offsets[rows] = static_cast<int64_t>(column.children[0].rows);
    for (size_t i = 0; i < children.size(); ++i) writeOrcVector(column.children[i], type.children[i], *children[i]);
  }
}

NestedColumn readOrcVector(orc::ColumnVectorBatch& vector, size_t rows, const HiveType& type, Arena& arena) {
  if (rows > vector.capacity) throw std::runtime_error("a column is too short");
  NestedColumn column{rows, arena.allocate<bool>(rows)};
  if (vector.hasNulls) {
    std::transform(vector.notNull.data(), vector.notNull.data() + rows, column.nulls, std::logical_not());
  } else {
    std::fill_n(column.nulls, rows, false);
  }
  const auto take = [&]<class Theirs, class Ours>(Theirs* values, Ours) {
    column.data = values;
    if constexpr (!std::is_same_v<Theirs, Ours>) column.fill<Ours>(arena, [&](size_t row) { return values[row]; });
  };
  if (withNumbers(type.kind, vector, take)) return column;
  if (type.kind == Hive::Decimal) {
    readDecimals(vector, column, arena);
  } else if (type.kind == Hive::Timestamp) {
    auto& times = dynamic_cast<orc::TimestampVectorBatch&>(vector);
    column.fill<int64_t>(arena, [&](size_t row) {
      return static_cast<__int128_t>(times.data[row]) * kSecondMicros + times.nanoseconds[row] / 1000;
    });
  } else if (type.kind == Hive::String || type.kind == Hive::Binary) {
    readStrings(vector, type.kind == Hive::String, column, arena);
  } else if (type.kind != Hive::Struct) {
    readLists(vector, type, column, arena);
  } else if (const auto* members = dynamic_cast<orc::StructVectorBatch*>(&vector)) {
    for (size_t i = 0; i < type.children.size(); ++i) {
      column.children.push_back(readOrcVector(*members->fields[i], rows, type.children[i], arena));
    }
  } else {
    throw Error(Fault::Data, "ORC's unions are not supported");
  }
  return column;
}

}  // namespace drover
