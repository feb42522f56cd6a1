// Rows as bytes, for keys and for rows that wait. Equal rows have equal bytes.
//
// Each value starts with one byte: kNull, the length of short bytes, or kLong before a longer length or a number.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "engine/values/column.h"

namespace drover {

// How far the functions below may write past the end of what they were asked to write.
constexpr size_t kOverrun = 32;

// A copy of fixed size has no branch on the length for the processor to guess wrong. It reads on past the end of the
// bytes, but never into another page.
[[gnu::no_sanitize("address", "thread")]] inline char* copyWithOverrun(std::string_view bytes, char* to) {
  constexpr size_t kPage = 4096;
  struct [[gnu::may_alias]] Chunk {
    char bytes[kOverrun];
  };
  if (bytes.size() - 1 < kOverrun && std::bit_cast<uintptr_t>(bytes.data()) % kPage <= kPage - kOverrun) [[likely]] {
    *reinterpret_cast<Chunk*>(to) = *reinterpret_cast<const Chunk*>(bytes.data());
    return to + bytes.size();
  }
  return std::ranges::copy(bytes, to).out;
}

class RowEncoder {
 public:
  static constexpr uint8_t kNull = 255, kLong = 254;

  RowEncoder(std::span<const Column> columns, size_t rows, Arena& arena);

  size_t size(size_t row) const { return sizes_[row]; }

  char* put(size_t row, char* at) const {
    for (const Column& column : columns_) at = put(column, row, at);
    return at;
  }

  static char* put(const Column& column, size_t row, char* at) {
    const bool isNull = column.nulls[row];
    if (isHeldAsBytes(column.kind)) {
      const std::string_view text = isNull ? std::string_view() : column.texts()[row];
      *at++ = static_cast<char>(isNull ? kNull : text.size());
      if (const uint64_t length = text.size(); length >= kLong) [[unlikely]] {
        at[-1] = static_cast<char>(kLong);
        std::memcpy(at, &length, 8);
        at += 8;
      }
      return copyWithOverrun(text, at);
    }
    const size_t width = numberWidth(column.kind);
    *at++ = static_cast<char>(kLong + isNull);
    copyNumber(column.as<char>() + row * width, width, at);
    return at + (isNull ? 0 : width);
  }

  static void copyNumber(const char* from, size_t width, char* to) {
    if (width == 8) {
      std::memcpy(to, from, 8);
    } else if (width == 4) {
      std::memcpy(to, from, 4);
    } else {
      *to = *from;
    }
  }

 private:
  std::span<const Column> columns_;
  uint64_t* sizes_;
};

// These append columns that point into the rows' bytes, past whose end they may read 8 more.
// The first takes rows that follow each other, notes where each starts if asked to, and gives the end of the last.
const char* decodeRun(const char* at, size_t rows, std::span<const Type> types, std::vector<Column>& columns,
                      Arena& arena, const char** starts = nullptr);
void decodeRows(std::span<const char* const> rows, std::span<const Type> types, std::vector<Column>& columns,
                Arena& arena);

// Reads a value that is held as bytes, and moves past it. Null is empty.
inline std::string_view takeBytes(const char*& at) {
  const auto first = static_cast<uint8_t>(*at++);
  uint64_t length = first == RowEncoder::kNull ? 0 : first;
  if (first == RowEncoder::kLong) [[unlikely]] {
    std::memcpy(&length, at, 8);
    at += 8;
  }
  at += length;
  return {at - length, length};
}

}  // namespace drover
