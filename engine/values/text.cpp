#include "engine/values/text.h"

#include <algorithm>
#include <bit>

#include "engine/values/cast.h"

namespace drover {
namespace {

struct Sequence {
  size_t size;
  bool valid;
};

// The character that `bytes` starts with, or as much as Java replaces with one U+FFFD.
Sequence firstSequence(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  if (lead < 0x80) return {1, true};
  if (lead < 0xC2 || lead > 0xF4) return {1, false};
  const size_t size = std::countl_one(lead);
  if (bytes.size() < 2) return {1, false};
  const auto second = static_cast<uint8_t>(bytes[1]);
  if ((lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90) || (lead == 0xF4 && second > 0x8F)) {
    return {1, false};
  }
  for (size_t i = 1; i < size; ++i) {
    if (i == bytes.size() || !isContinuationByte(bytes[i])) return {i, false};
  }
  const bool isSurrogate = lead == 0xED && second > 0x9F;
  return {size, !isSurrogate};
}

size_t validPrefix(std::string_view bytes) {
  size_t at = 0;
  while (at < bytes.size()) {
    if (at + 8 <= bytes.size() && isAscii({bytes.data() + at, 8})) {
      at += 8;
      continue;
    }
    const auto [size, valid] = firstSequence(bytes.substr(at));
    if (!valid) break;
    at += size;
  }
  return at;
}

}  // namespace

std::string_view bytesToText(std::string_view bytes, Arena& arena) {
  if (isAscii(bytes)) return bytes;
  size_t valid = validPrefix(bytes);
  if (valid == bytes.size()) return bytes;
  TextBuilder out(arena);
  for (;; valid = validPrefix(bytes)) {
    out.append(bytes.substr(0, valid));
    bytes.remove_prefix(valid);
    if (bytes.empty()) return out.finish();
    out.append("\uFFFD");
    bytes.remove_prefix(firstSequence(bytes).size);
  }
}

std::string quoteExcerpt(std::string_view bytes) {
  constexpr size_t kLongest = 80;
  size_t size = std::min(bytes.size(), kLongest);
  while (size > 0 && size < bytes.size() && isContinuationByte(bytes[size])) --size;
  Arena arena;
  std::string out = "'";
  for (const char c : bytesToText(bytes.substr(0, size), arena)) out += static_cast<uint8_t>(c) < ' ' ? ' ' : c;
  return out + (size < bytes.size() ? "..'" : "'");
}

size_t utf16Length(std::string_view text) {
  if (isAscii(text)) return text.size();
  size_t units = 0;
  for (const char c : text) units += !isContinuationByte(c) + (static_cast<uint8_t>(c) >= 0xF0);
  return units;
}

std::strong_ordering compareText(std::string_view a, std::string_view b) {
  const size_t common = std::min(a.size(), b.size());
  size_t i = 0;
  while (i < common) {
    const size_t size = std::min<size_t>(common - i, 8);
    const uint64_t difference = loadFewBytes(a.data() + i, size) ^ loadFewBytes(b.data() + i, size);
    i += difference != 0 ? std::countr_zero(difference) / 8 : size;
    if (difference != 0) break;
  }
  return i == common ? a.size() <=> b.size() : utf16SortByte(a[i]) <=> utf16SortByte(b[i]);
}

char32_t takeCodePoint(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t size = lead < 0x80 ? 1 : std::min<size_t>(std::countl_one(lead), text.size());
  char32_t code = lead < 0x80 ? lead : lead & (0x7F >> size);
  for (size_t i = 1; i < size; ++i) code = code << 6 | (text[i] & 0x3F);
  text.remove_prefix(size);
  return code;
}

std::string encodeCodePoint(char32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  if ((code >= 0xD800 && code <= 0xDFFF) || code > 0x10FFFF) return "?";
  const size_t size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  std::string out(size, 0);
  for (size_t i = size - 1; i > 0; --i, code >>= 6) out[i] = static_cast<char>(0x80 | (code & 0x3F));
  out[0] = static_cast<char>((0xFF00 >> size) | code);
  return out;
}

}  // namespace drover
