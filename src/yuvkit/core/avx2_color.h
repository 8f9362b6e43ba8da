/* AVX2: from samples to pixels, 32 at a time. */
#ifndef YUVKIT_AVX2_COLOR_H
#define YUVKIT_AVX2_COLOR_H

#include "avx2.h"

#ifdef YK_AVX2

typedef struct {
    __m256i first, green, last;
} Levels;

/* Each row's gains for the two chroma channels. A MATRIX_LUMA's outer ones can pass one, so they are held
 * less one, and the sample is added back. */
typedef struct {
    __m256i luma, bias, first[2], green[2], last[2];
} Gains;

/* For three bytes a pixel: byte k of channel c goes to place (3k + c) % 16, where it needs only a blend. The
 * second set is for bytes that come even pixels first. */
static const uint8_t PLACES[2][3][16] = {
    {
        {0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5},
        {5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10},
        {10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15},
    },
    {
        {0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15, 5, 10},
        {10, 0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15, 5},
        {5, 10, 0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15},
    },
};
static const uint8_t THIRDS[18] = {255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0};
static const uint8_t INTERLEAVED[16] = {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15};

/* How a level's fraction bits are dropped: by a constant shift, which is faster, if they are sure to be
 * LEVEL_BITS; else by multiplying, and keeping the high word. */
typedef struct {
    bool usual;
    __m256i factor;
} Drop;

INLINE AVX2 Drop dropping(int bits, bool usual)
{
    return (Drop){usual, words(1 << (16 - bits))};
}

INLINE AVX2 __m256i to_bytes(__m256i low, __m256i high, Drop drop)
{
    if (drop.usual)
        return _mm256_packus_epi16(_mm256_srai_epi16(low, LEVEL_BITS), _mm256_srai_epi16(high, LEVEL_BITS));
    return _mm256_packus_epi16(_mm256_mulhi_epi16(low, drop.factor), _mm256_mulhi_epi16(high, drop.factor));
}

/* Which of 32 pixels are in the low and the high half of a first vector of words. A second has the rest. */
typedef enum {
    STRAIGHT, /* 0 to 7, and 8 to 15 */
    SPLIT,    /* 0 to 7, and 16 to 23 */
    EVEN      /* the even ones below 16, and those from there on */
} Spread;

/* Stores `run` low halves, then their high halves, and so on. */
INLINE AVX2 void put_halves(uint8_t *at, const __m256i *vectors, int count, int run, bool stream)
{
    for (int start = 0; start < count; start += run) {
        for (int i = start; i < start + run; i++)
            put16(at + 16 * (start + i), low_half(vectors[i]), stream);
        for (int i = start; i < start + run; i++)
            put16(at + 16 * (start + run + i), high_half(vectors[i]), stream);
    }
}

INLINE AVX2 void put_pixels(Output out, ptrdiff_t i, Levels a, Levels b, Drop drop, __m256i alpha, int bytes,
                            Spread spread)
{
    const bool paired = spread == EVEN;
    const int run = bytes == 4 && spread == STRAIGHT ? 2 : bytes;
    uint8_t *at = out.pixels + i * bytes;
    __m256i c[3] = {to_bytes(a.first, b.first, drop), to_bytes(a.green, b.green, drop),
                    to_bytes(a.last, b.last, drop)};
    __m256i pixels[4];
    if (bytes == 3) {
        const __m256i second = load_twice(THIRDS + 2), third = load_twice(THIRDS + 1);
        for (int k = 0; spread == STRAIGHT && k < 3; k++)
            c[k] = _mm256_permute4x64_epi64(c[k], _MM_SHUFFLE(3, 1, 2, 0));
        for (int k = 0; k < 3; k++)
            c[k] = _mm256_shuffle_epi8(c[k], load_twice(PLACES[paired][k]));
        for (int k = 0; k < 3; k++)
            pixels[k] =
                _mm256_blendv_epi8(_mm256_blendv_epi8(c[k], c[(k + 1) % 3], second), c[(k + 2) % 3], third);
    } else {
        for (int k = 0; paired && k < 3; k++)
            c[k] = _mm256_shuffle_epi8(c[k], load_twice(INTERLEAVED));
        const __m256i front[2] = {_mm256_unpacklo_epi8(c[0], c[1]), _mm256_unpackhi_epi8(c[0], c[1])};
        const __m256i back[2] = {_mm256_unpacklo_epi8(c[2], alpha), _mm256_unpackhi_epi8(c[2], alpha)};
        for (int k = 0; k < 2; k++) {
            pixels[2 * k] = _mm256_unpacklo_epi16(front[k], back[k]);
            pixels[2 * k + 1] = _mm256_unpackhi_epi16(front[k], back[k]);
        }
    }
    if (can_stream(out, at))
        put_halves(at, pixels, bytes, run, true);
    else
        put_halves(at, pixels, bytes, run, false);
}

INLINE AVX2 Gains gains_of(const Matrix *m, bool crossed)
{
    const int one = crossed ? 0 : 1 << GAIN_BITS;
    return (Gains){words(m->gains[0][0]),
                   words(m->biases[0]),
                   {words(m->gains[0][1] - one), words(m->gains[0][2])},
                   {words(m->gains[1][1]), words(m->gains[1][2])},
                   {words(m->gains[2][1]), words(m->gains[2][2] - one)}};
}

INLINE AVX2 __m256i both(const __m256i gains[2], __m256i first, __m256i last)
{
    return _mm256_add_epi16(_mm256_mulhrs_epi16(first, gains[0]), _mm256_mulhrs_epi16(last, gains[1]));
}

INLINE AVX2 Levels chroma_levels(const Gains *gains, bool crossed, __m256i first, __m256i last)
{
    const __m256i green = both(gains->green, first, last);
    if (crossed)
        return (Levels){both(gains->first, first, last), green, both(gains->last, first, last)};
    return (Levels){_mm256_add_epi16(first, _mm256_mulhrs_epi16(first, gains->first[0])), green,
                    _mm256_add_epi16(last, _mm256_mulhrs_epi16(last, gains->last[1]))};
}

INLINE AVX2 Levels lit(Levels chroma, __m256i luma)
{
    return (Levels){_mm256_adds_epi16(luma, chroma.first), _mm256_adds_epi16(luma, chroma.green),
                    _mm256_adds_epi16(luma, chroma.last)};
}

INLINE AVX2 Levels with_luma(const Gains *gains, Levels chroma, __m256i samples)
{
    return lit(chroma, _mm256_add_epi16(_mm256_mulhrs_epi16(samples, gains->luma), gains->bias));
}

#endif
#endif
