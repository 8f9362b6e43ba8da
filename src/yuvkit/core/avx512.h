/* What the AVX-512 tier's files share.
 *
 * The tier is AVX2's, with new loops only where they gain. It needs VBMI, whose shuffles reach any byte of a
 * vector. That also leaves out Skylake, which lowers its clock for 512-bit vectors.
 */
#ifndef YUVKIT_AVX512_H
#define YUVKIT_AVX512_H

#include "avx2.h"

#ifdef YK_AVX2

#define AVX512 COMPILED_FOR("avx512f,avx512bw,avx512vl,avx512vbmi,bmi2")

Down yk_avx512_down;
Across yk_avx512_across;
Shade yk_avx512_shade;
ShadeDoubled yk_avx512_shade_doubled;
AcrossBytes yk_avx512_across_bytes;
ShadePeriodic yk_avx512_shade_periodic;

INLINE AVX512 __m512i load64(const void *at)
{
    return _mm512_loadu_si512(at);
}

INLINE AVX512 void store64(void *at, __m512i vector)
{
    _mm512_storeu_si512(at, vector);
}

INLINE AVX512 __m512i wide_words(int value)
{
    return _mm512_set1_epi16((short)value);
}

/* Word i is i. */
INLINE AVX512 __m512i word_numbers(void)
{
    static const int16_t numbers[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return load64(numbers);
}

/* A shuffle that makes word i of the bytes `low` and `high` past `items[i] * step`. */
INLINE AVX512 __m512i picking(__m512i items, int step, int low, int high)
{
    return _mm512_add_epi8(_mm512_mullo_epi16(items, wide_words(step * 0x101)), wide_words(low | high << 8));
}

/* Bytes from `length` of them: 32, 64 or 128. */
INLINE AVX512 __m512i pick(const uint8_t *at, __m512i shuffle, int length)
{
    if (length == 128)
        return _mm512_permutex2var_epi8(load64(at), shuffle, load64(at + 64));
    return _mm512_permutexvar_epi8(shuffle, length == 64 ? load64(at) : _mm512_castsi256_si512(load32(at)));
}

/* `own` moved towards `other` by `share`, which is negative so that a whole one fits. */
INLINE AVX512 __m512i mixed(__m512i own, __m512i other, __m512i share)
{
    return _mm512_add_epi16(own, _mm512_mulhrs_epi16(_mm512_sub_epi16(own, other), share));
}

#endif
#endif
