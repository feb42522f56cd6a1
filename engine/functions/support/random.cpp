#include "engine/functions/support/random.h"

#include <fmt/format.h>
#include <unistd.h>

#include "diagnostics/error.h"

namespace drover {

Random::Random() {
  if (getentropy(state_, sizeof state_) != 0) throw systemError("cannot get random numbers");
}

// Two SplitMix64 sequences in turn, so that a UUID draws on 128 bits of seed.
uint64_t Random::bits() {
  second_ = !second_;
  return mixBits(state_[second_] += 0x9E3779B97F4A7C15);
}

std::string Random::uuid() {
  const uint64_t high = bits(), low = bits();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFF,
                     0x8000 | low >> 50, low & 0xFFFFFFFFFFFF);
}

}  // namespace drover
