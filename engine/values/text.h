// UTF-8 text, measured and compared as Java does its UTF-16 strings.
#pragma once

#include <compare>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "system/ascii.h"

namespace drover {

constexpr char upperAscii(char c) { return static_cast<char>(c >= 'a' && c <= 'z' ? c - 32 : c); }
constexpr bool isContinuationByte(char c) { return (c & 0xC0) == 0x80; }

template <class T>
T loadUnaligned(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

// One to eight bytes, the first in the lowest byte of the result.
inline uint64_t loadFewBytes(const char* at, size_t size) {
  if (size >= 4)
    return loadUnaligned<uint32_t>(at) | uint64_t{loadUnaligned<uint32_t>(at + size - 4)} << (8 * (size - 4));
  const auto byte = [&](size_t i) { return uint64_t{static_cast<uint8_t>(at[i])} << (8 * i); };
  return byte(0) | byte(size / 2) | byte(size - 1);
}

inline bool isAscii(std::string_view text) {
  const char* at = text.data();
  const size_t size = text.size();
  uint64_t bits = 0;
  if (size >= 8) {
    for (size_t i = 0; i + 8 < size; i += 8) bits |= loadUnaligned<uint64_t>(at + i);
    bits |= loadUnaligned<uint64_t>(at + size - 8);
  } else if (size >= 4) {
    bits = loadUnaligned<uint32_t>(at) | loadUnaligned<uint32_t>(at + size - 4);
  } else if (size > 0) {
    bits = static_cast<uint8_t>(at[0] | at[size / 2] | at[size - 1]);
  }
  return (bits & 0x8080808080808080) == 0;
}

// Most strings that are compared are short, and a call to memcmp would cost more than the work.
inline bool sameBytes(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size > 8) return loadUnaligned<uint64_t>(a.data()) == loadUnaligned<uint64_t>(b.data()) && a == b;
  const auto differ = [&](size_t at) {
    return loadUnaligned<uint32_t>(a.data() + at) ^ loadUnaligned<uint32_t>(b.data() + at);
  };
  if (size >= 4) return (differ(0) | differ(size - 4)) == 0;
  return size == 0 || ((a[0] ^ b[0]) | (a[size / 2] ^ b[size / 2]) | (a[size - 1] ^ b[size - 1])) == 0;
}

// Without the spaces and control characters at both ends, as Java's String.trim.
constexpr std::string_view trimBlanks(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

// For messages: in single quotes, and cut short if long.
std::string quoteExcerpt(std::string_view bytes);

// The rest are for valid UTF-8.
size_t utf16Length(std::string_view text);
std::strong_ordering compareText(std::string_view a, std::string_view b);  // by UTF-16 code unit
char32_t takeCodePoint(std::string_view& text);                            // the first one, which must exist
std::string encodeCodePoint(char32_t code);

// A byte of UTF-8, changed so that texts sort by UTF-16 code unit: U+E000..U+FFFF come after the surrogate pairs.
constexpr uint8_t utf16SortByte(uint8_t byte) { return (byte | 1) == 0xEF ? byte + 7 : byte; }

}  // namespace drover
