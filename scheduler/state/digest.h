// Hashes of 128 bits.
#pragma once

#include <string>
#include <string_view>

#include "system/file.h"
#include "system/packing.h"

namespace drover {

struct Digest {
  Bits64 low, high;

  explicit operator bool() const { return *this != Digest(); }
  auto operator<=>(const Digest&) const = default;
};

void members(Digest& digest, auto& visit) { visit(digest.low, digest.high); }

Digest checksum(std::string_view bytes);                                 // the first half of SHA-256, for definitions
Digest hashBytes(std::string_view bytes);                                // XXH3, for data
Digest hashStretch(const File& file, uint64_t offset, uint64_t length);  // or up to its end

Digest hashOf(const auto&... values) { return hashBytes(pack(values...)); }

std::string randomName();  // 16 hex digits

}  // namespace drover
