// Bytes in 16: the length, then up to 12 bytes padded with zeros, or the first 4 and a pointer to all. It is the
// layout of DuckDB's strings, and short keys compare as two words.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace drover {

struct PackedText {
  static constexpr size_t kInline = 12;

  uint64_t head = 0;
  uint64_t tail = 0;

  static PackedText of(std::string_view bytes) {
    const char* at = bytes.data();
    const size_t size = bytes.size();
    if (size < 4) {
      if (size == 0) return {};
      const auto byte = [&](size_t i) { return uint64_t{static_cast<uint8_t>(at[i])} << (8 * i); };
      return {size | (byte(0) | byte(size / 2) | byte(size - 1)) << 32, 0};
    }
    const uint64_t head = size | load<uint32_t>(at) << 32;
    if (size > kInline) return {head, std::bit_cast<uint64_t>(at)};
    // Loads that end where the bytes end, so that nothing past them is read.
    if (size >= 8) return {head, load<uint64_t>(at + size - 8) >> (8 * (kInline - size))};
    return {head, load<uint32_t>(at + size - 4) >> (8 * (8 - size))};
  }

  uint32_t size() const { return static_cast<uint32_t>(head); }
  bool isInline() const { return size() <= kInline; }

  // Short bytes live in this object.
  std::string_view view() const {
    return {isInline() ? reinterpret_cast<const char*>(this) + 4 : std::bit_cast<const char*>(tail), size()};
  }

 private:
  template <class T>
  static uint64_t load(const char* at) {
    T word;
    std::memcpy(&word, at, sizeof word);
    return word;
  }
};

}  // namespace drover
