#include "engine/embedded/row_codec.h"

namespace drover {
namespace {

std::span<const Column> addColumns(std::span<const Type> types, size_t rows, std::vector<Column>& columns,
                                   Arena& arena) {
  for (const auto& type : types) columns.push_back(Column::uninitialised(type.kind(), rows, arena));
  return std::span(columns).last(types.size());
}

[[gnu::always_inline]] inline const char* decodeRow(const char* at, std::span<const Column> columns, size_t row) {
  for (const Column column : columns) {
    const bool isNull = static_cast<uint8_t>(*at) == RowEncoder::kNull;
    column.nulls[row] = isNull;
    if (isHeldAsBytes(column.kind)) {
      column.texts()[row] = takeBytes(at);
    } else {
      const size_t width = numberWidth(column.kind);
      RowEncoder::copyNumber(isNull ? "\0\0\0\0\0\0\0" : at + 1, width, column.as<char>() + row * width);
      at += 1 + (isNull ? 0 : width);
    }
  }
  return at;
}

}  // namespace

RowEncoder::RowEncoder(std::span<const Column> columns, size_t rows, Arena& arena)
    : columns_(columns), sizes_(arena.allocate<uint64_t>(rows)) {
  uint64_t* const sizes = sizes_;
  std::fill_n(sizes, rows, columns.size());
  for (const Column column : columns) {
    if (isHeldAsBytes(column.kind)) {
      for (size_t row = 0; row < rows; ++row) {
        const uint64_t length = column.texts()[row].size() * !column.nulls[row];
        sizes[row] += length + (length >= kLong ? 8 : 0);
      }
    } else {
      const size_t width = numberWidth(column.kind);
      for (size_t row = 0; row < rows; ++row) sizes[row] += width * !column.nulls[row];
    }
  }
}

const char* decodeRun(const char* at, size_t rows, std::span<const Type> types, std::vector<Column>& columns,
                      Arena& arena, const char** starts) {
  const auto added = addColumns(types, rows, columns, arena);
  for (size_t row = 0; row < rows; ++row) {
    if (starts) starts[row] = at;
    at = decodeRow(at, added, row);
  }
  return at;
}

void decodeRows(std::span<const char* const> rows, std::span<const Type> types, std::vector<Column>& columns,
                Arena& arena) {
  constexpr size_t kAhead = 24, kCacheLine = 64;
  const auto added = addColumns(types, rows.size(), columns, arena);
  for (size_t row = 0; row < rows.size(); ++row) {
    const char* soon = rows[std::min(row + kAhead, rows.size() - 1)];
    __builtin_prefetch(soon);
    __builtin_prefetch(soon + kCacheLine - 1);
    decodeRow(rows[row], added, row);
  }
}

}  // namespace drover
