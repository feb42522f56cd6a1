// Random numbers for kernels.
#pragma once

#include <cstdint>
#include <string>

namespace drover {

// Each object, and so each copy and each thread, has a sequence of its own that no seed repeats.
class Random {
 public:
  Random();
  Random(const Random& /*other*/) : Random() {}
  Random& operator=(const Random&) = delete;

  uint64_t bits();
  double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }  // from 0 up to 1
  uint64_t below(uint64_t bound) { return static_cast<unsigned __int128>(bits()) * bound >> 64; }
  std::string uuid();

 private:
  uint64_t state_[2];
  bool second_ = false;
};

// Scrambles the bits of a number, one to one.
constexpr uint64_t mixBits(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace drover
