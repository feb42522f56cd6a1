// The numbers that stand for types in Pig's own files.
#pragma once

#include <cstdint>
#include <optional>

#include "engine/values/type.h"

namespace drover {

constexpr uint8_t codeOfKind(Kind kind) {
  constexpr uint8_t kCodes[] = {1, 5, 10, 15, 20, 25, 65, 70, 55, 50, 30, 110, 120, 100, 50};  // in the order of Kind
  return kCodes[static_cast<size_t>(kind)];
}

constexpr std::optional<Kind> kindOfCode(int64_t code) {
  for (uint8_t kind = 0; kind < static_cast<uint8_t>(Kind::Any); ++kind) {
    if (codeOfKind(static_cast<Kind>(kind)) == code) return static_cast<Kind>(kind);
  }
  return std::nullopt;
}

}  // namespace drover
