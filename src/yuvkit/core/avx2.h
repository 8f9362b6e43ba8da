/* What the AVX2 tier's files share.
 *
 * Data seldom moves between a vector's two halves: that is slow on the first Zen processors, and loads and
 * stores of 16 bytes do the same job at little cost on any.
 */
#ifndef YUVKIT_AVX2_H
#define YUVKIT_AVX2_H

#include "x86.h"

#ifdef YK_AVX2
#define AVX2 COMPILED_FOR("avx2")

Down yk_avx2_down;
Across yk_avx2_across;
Shade yk_avx2_shade;
ShadeDoubled yk_avx2_shade_doubled;
AcrossBytes yk_avx2_across_bytes;
ShadeRepeated yk_avx2_shade_repeated;
Swizzle yk_avx2_swizzle;
Fill yk_avx2_fill;
BlendRow yk_avx2_blend;
BlendMask yk_avx2_blend_mask;
Reverse yk_avx2_reverse;
Transpose yk_avx2_transpose;
Fence yk_avx2_fence;

INLINE void prefetch_later(const Later *later, ptrdiff_t block)
{
    for (int k = 0; later->rows[0] && k < 4; k++)
        prefetch_far(later->rows[k], block * later->steps[k / 2]);
}

INLINE AVX2 __m256i load32(const void *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

INLINE AVX2 __m256i load_halves(const void *low, const void *high)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load16(low)), load16(high), 1);
}

INLINE AVX2 __m256i load_twice(const void *at)
{
    return _mm256_broadcastsi128_si256(load16(at));
}

INLINE AVX2 __m128i low_half(__m256i vector)
{
    return _mm256_castsi256_si128(vector);
}

INLINE AVX2 __m128i high_half(__m256i vector)
{
    return _mm256_extracti128_si256(vector, 1);
}

INLINE AVX2 void store16(void *at, __m128i vector)
{
    _mm_storeu_si128((__m128i *)at, vector);
}

INLINE AVX2 void store32(void *at, __m256i vector)
{
    _mm256_storeu_si256((__m256i *)at, vector);
}

INLINE bool can_stream(Output out, const uint8_t *at)
{
    return out.stream && (uintptr_t)at % 16 == 0;
}

INLINE AVX2 void put16(uint8_t *at, __m128i vector, bool stream)
{
    if (stream)
        _mm_stream_si128((__m128i *)at, vector);
    else
        store16(at, vector);
}

INLINE AVX2 __m256i words(int value)
{
    return _mm256_set1_epi16((short)value);
}

/* A sample from each pair of bytes. Each weight is split into two bytes, which `maddubs` can take. */
INLINE AVX2 __m256i mix_bytes(__m256i pairs, __m256i coarse, __m256i fine, bool has_fine)
{
    const __m256i centered = _mm256_xor_si256(pairs, _mm256_set1_epi8(-128));
    const __m256i most = _mm256_maddubs_epi16(coarse, centered);
    if (!has_fine)
        return most;
    /* A gain of 128 drops eight bits, with rounding. */
    return _mm256_add_epi16(most, _mm256_mulhrs_epi16(_mm256_maddubs_epi16(fine, centered), words(128)));
}

#endif
#endif
