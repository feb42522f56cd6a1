#include "engine/storage/text/short_numbers.h"

#include "engine/storage/text/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/storage/text/short_numbers.cpp"
#include <hwy/foreach_target.h>
// Must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace drover::HWY_NAMESPACE {

#if HWY_TARGET <= HWY_AVX3

// The values of up to sixteen digits, at the end of a lane. What is empty or longer gives a byte that is no digit.
HWY_INLINE __m128i loadDigits(std::string_view text) {
  const bool isShort = text.size() - 1 < 16;
  const auto used = static_cast<__mmask16>(isShort ? 0xFFFF0000U >> text.size() : 0);
  const auto* lane = std::bit_cast<const char*>(std::bit_cast<uintptr_t>(text.data()) + text.size() - 16);
  return _mm_mask_loadu_epi8(_mm_set1_epi8(isShort ? '0' : 0), used, lane);
}

// Four at a time. Gives the number of texts that it has read.
template <class T>
HWY_INLINE size_t readRuns(const std::string_view* texts, size_t count, T* values) {
  size_t done = 0;
  for (; done + 4 <= count; done += 4) {
    __m512i digits = _mm512_zextsi128_si512(loadDigits(texts[done]));
    digits = _mm512_inserti32x4(digits, loadDigits(texts[done + 1]), 1);
    digits = _mm512_inserti32x4(digits, loadDigits(texts[done + 2]), 2);
    digits = _mm512_inserti32x4(digits, loadDigits(texts[done + 3]), 3);
    digits = _mm512_sub_epi8(digits, _mm512_set1_epi8('0'));
    if (_mm512_cmpgt_epu8_mask(digits, _mm512_set1_epi8(9)) != 0) break;
    const __m512i twos = _mm512_maddubs_epi16(digits, _mm512_set1_epi16(10 | 1 << 8));
    const __m512i fours = _mm512_madd_epi16(twos, _mm512_set1_epi32(100 | 1 << 16));
    const __m256i eights =
        _mm256_madd_epi16(_mm512_maskz_cvtepi32_epi16(0xFFFF, fours), _mm256_set1_epi32(10'000 | 1 << 16));
    const __m256i numbers =
        _mm256_add_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(100'000'000)), _mm256_srli_epi64(eights, 32));
    if constexpr (sizeof(T) == 8) {
      _mm256_storeu_epi64(values + done, numbers);
    } else {
      if (_mm256_cmpgt_epi64_mask(numbers, _mm256_set1_epi64x(INT32_MAX)) != 0) break;
      _mm256_mask_cvtepi64_storeu_epi32(values + done, 0xF, numbers);
    }
  }
  return done;
}

#else

template <class T>
size_t readRuns(const std::string_view* /*texts*/, size_t /*count*/, T* /*values*/) {
  return 0;
}

#endif

size_t readInts(const std::string_view* texts, size_t count, int32_t* values) { return readRuns(texts, count, values); }
size_t readLongs(const std::string_view* texts, size_t count, int64_t* values) {
  return readRuns(texts, count, values);
}

}  // namespace drover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace drover {

HWY_EXPORT(readInts);
HWY_EXPORT(readLongs);

size_t readDigitRuns(const std::string_view* texts, size_t count, int32_t* values) {
  return HWY_DYNAMIC_DISPATCH(readInts)(texts, count, values);
}

size_t readDigitRuns(const std::string_view* texts, size_t count, int64_t* values) {
  return HWY_DYNAMIC_DISPATCH(readLongs)(texts, count, values);
}

}  // namespace drover
#endif
