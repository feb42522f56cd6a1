// The instruction sets that a file is compiled for. Include it before Highway's foreach_target.h.
#pragma once

// Scalable vectors have no cheap bit masks, and the other targets left out would add nothing here.
#define HWY_DISABLED_TARGETS (HWY_ALL_SVE | HWY_RVV | HWY_SSSE3 | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
