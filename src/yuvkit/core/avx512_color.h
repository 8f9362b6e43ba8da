/* AVX-512: from samples to opaque pixels, by a MATRIX_LUMA or MATRIX_CROSSED.
 *
 * A block is 64 pixels, as two halves, and fills whole cache lines. A row's ends are shorter, and are masked.
 */
#ifndef YUVKIT_AVX512_COLOR_H
#define YUVKIT_AVX512_COLOR_H

#include "avx512.h"

#ifdef YK_AVX2

enum { BLOCK = 64, HALF = 32, LINE = 64 };

typedef struct {
    __m512i luma, first, last;
} Samples;

typedef struct {
    __m512i luma, bias, first[2], green[2], last[2]; /* as avx2_color.h's `Gains` */
    __m512i drop;
    __m512i places[4]; /* for each vector of output */
} Shader;

/* Where byte c of pixel i is once the channels are packed, which interleaves eights of two vectors: the first
 * two channels of its half, and then the last channel of both halves. */
#define PLACE(i, c) ((i) % HALF / 8 * 16 + (i) % 8 + ((c) < 2 ? 8 * (c) : 64 + (i) / HALF * 8))
#define PLACES_1(n, bytes) PLACE((n) / (bytes), (n) % (bytes))
#define PLACES_4(n, b) PLACES_1(n, b), PLACES_1(n + 1, b), PLACES_1(n + 2, b), PLACES_1(n + 3, b)
#define PLACES_16(n, b) PLACES_4(n, b), PLACES_4(n + 4, b), PLACES_4(n + 8, b), PLACES_4(n + 12, b)
#define PLACES_64(n, b) {PLACES_16(n, b), PLACES_16(n + 16, b), PLACES_16(n + 32, b), PLACES_16(n + 48, b)}
static const uint8_t PLACES[2][4][LINE] = {
    {PLACES_64(0, 3), PLACES_64(64, 3), PLACES_64(128, 3)},
    {PLACES_64(0, 4), PLACES_64(64, 4), PLACES_64(128, 4), PLACES_64(192, 4)},
};
static const __mmask64 COLORS = 0x7777777777777777;

INLINE AVX512 Shader shader_of(const Matrix *m, int bytes, bool crossed)
{
    const int one = crossed ? 0 : 1 << GAIN_BITS;
    Shader shader = {.luma = wide_words(m->gains[0][0]),
                     .bias = wide_words(m->biases[0]),
                     .first = {wide_words(m->gains[0][1] - one), wide_words(m->gains[0][2])},
                     .green = {wide_words(m->gains[1][1]), wide_words(m->gains[1][2])},
                     .last = {wide_words(m->gains[2][1]), wide_words(m->gains[2][2] - one)},
                     .drop = wide_words(m->level_bits)};
    /* A masked shuffle leaves the rest of its indices in its result, so alpha's hold the opacity. */
    for (int k = 0; k < bytes; k++)
        shader.places[k] =
            _mm512_mask_blend_epi8(bytes == 4 ? COLORS : UINT64_MAX, _mm512_set1_epi8((char)m->opacity),
                                   load64(PLACES[bytes - 3][k]));
    return shader;
}

INLINE AVX512 __m512i both(const __m512i gains[2], Samples in)
{
    return _mm512_add_epi16(_mm512_mulhrs_epi16(in.first, gains[0]), _mm512_mulhrs_epi16(in.last, gains[1]));
}

INLINE AVX512 void find_levels(__m512i levels[3], const Shader *s, Samples in, bool crossed)
{
    const __m512i light = _mm512_add_epi16(_mm512_mulhrs_epi16(in.luma, s->luma), s->bias);
    levels[0] =
        crossed ? both(s->first, in) : _mm512_add_epi16(in.first, _mm512_mulhrs_epi16(in.first, s->first[0]));
    levels[1] = both(s->green, in);
    levels[2] =
        crossed ? both(s->last, in) : _mm512_add_epi16(in.last, _mm512_mulhrs_epi16(in.last, s->last[1]));
    for (int c = 0; c < 3; c++)
        levels[c] = _mm512_srav_epi16(_mm512_adds_epi16(light, levels[c]), s->drop);
}

/* A mask of the first `count` bytes, for any count below 256. */
INLINE AVX512 __mmask64 first_bytes(int count)
{
    return _bzhi_u64(UINT64_MAX, (unsigned)MAX(count, 0));
}

/* Part of a line is streamed if it can be: an ordinary store would wait for the rest to be read. */
INLINE AVX512 void put_part(uint8_t *at, __m512i line, int bytes, bool stream)
{
    if (!stream || bytes % 16) {
        _mm512_mask_storeu_epi8(at, first_bytes(bytes), line);
        return;
    }
    for (int i = 0; i < bytes; i += 16, line = _mm512_alignr_epi64(line, line, 2))
        put16(at + i, _mm512_castsi512_si128(line), true);
}

/* Stores the first `count` pixels of a block. A whole one that is streamed must start a cache line. */
INLINE AVX512 void put_pixels(uint8_t *at, const Shader *s, const Samples in[2], int count, bool stream,
                              int bytes, bool crossed)
{
    __m512i a[3], b[3];
    find_levels(a, s, in[0], crossed);
    find_levels(b, s, in[1], crossed);
    const __m512i fronts[2] = {_mm512_packus_epi16(a[0], a[1]), _mm512_packus_epi16(b[0], b[1])};
    const __m512i backs = _mm512_packus_epi16(a[2], b[2]);
    for (int k = 0; k < bytes; k++) {
        __m512i line = bytes == 4 ? _mm512_mask2_permutex2var_epi8(fronts[k / 2], s->places[k], COLORS, backs)
                                  : _mm512_permutex2var_epi8(fronts[k / 2], s->places[k], backs);
        if (bytes == 3 && k == 1) /* the second half starts in the middle of this one */
            line =
                _mm512_mask_blend_epi64(0xf0, line, _mm512_permutex2var_epi8(fronts[1], s->places[k], backs));
        const int left = count * bytes - LINE * k;
        if (count < BLOCK)
            put_part(at + LINE * k, line, MAX(0, MIN(left, LINE)), stream);
        else if (stream)
            _mm512_stream_si512((void *)(at + LINE * k), line);
        else
            store64(at + LINE * k, line);
    }
}

/* The pixels before the first that starts a cache line: a multiple of four; none unless it streams. */
INLINE int find_head(Output *out, int count, int bytes)
{
    enum { THIRD = 43 }; /* 3 * 43 is 1, modulo a line */
    const int gap = (int)(-(uintptr_t)out->pixels % LINE);
    out->stream = can_stream(*out, out->pixels);
    return !out->stream ? 0 : MIN(count, bytes == 4 ? gap / 4 : gap * THIRD % LINE);
}

#endif
#endif
