/* The AVX2 tier. Every processor that has AVX2 has F16C too. */
#include "../avx2.h"

#include <string.h>

#include "output.h"

#ifdef YK_AVX2
#if defined(__GNUC__) || defined(__clang__)
#define VECTOR __attribute__((target("avx2,f16c")))
#else
#define VECTOR
#endif
#define LANES 2
typedef __m256 Floats;
typedef __m256i Words;

#define same_floats _mm256_set1_ps
#define same_words(word) _mm256_set1_epi32((int)(word))
#define load_floats _mm256_loadu_ps
#define store_floats _mm256_storeu_ps
#define add _mm256_add_ps
#define add_pairs _mm256_hadd_ps
#define multiply _mm256_mul_ps
#define and_words _mm256_and_si256
#define or_words _mm256_or_si256
#define as_floats _mm256_castsi256_ps
#define to_floats _mm256_cvtepi32_ps
#define to_words _mm256_cvttps_epi32
#define clip(value, low, high) _mm256_min_ps(_mm256_max_ps(value, low), high)
#define shift_left _mm256_sllv_epi32
#define load_words load32
#define load_lanes(at, apart) load_halves(at, (const uint8_t *)(at) + (apart))
#define store_halves(at, values) _mm_storeu_si128((__m128i *)(at), _mm256_cvtps_ph(values, 0))
#define shuffle _mm256_shuffle_epi8

INLINE VECTOR void store_lanes(void *at, ptrdiff_t apart, Words words)
{
    _mm_storeu_si128((__m128i *)at, _mm256_castsi256_si128(words));
    _mm_storeu_si128((__m128i *)((uint8_t *)at + apart), _mm256_extracti128_si256(words, 1));
}

INLINE VECTOR void store_words(void *at, Words words)
{
    _mm256_storeu_si256((__m256i *)at, words);
}

INLINE VECTOR void put(void *at, Words words, bool stream)
{
    if (stream) {
        _mm_stream_si128((__m128i *)at, _mm256_castsi256_si128(words));
        _mm_stream_si128((__m128i *)at + 1, _mm256_extracti128_si256(words, 1));
    } else {
        store_words(at, words);
    }
}

#define put_floats(at, values, stream) put(at, _mm256_castps_si256(values), stream)

#include "vector_floats.h"

static VECTOR void emit(uint8_t *out, const uint8_t *in, size_t bytes, Hints hints)
{
    enum { LINE = 64, LEAST = 4 * LINE };
    if (!hints.stream || bytes < LEAST) {
        memmove(out, in, bytes);
        return;
    }
    size_t at = (0 - (uintptr_t)out) % 16;
    if (at)
        memmove(out, in, at);
    for (; (uintptr_t)(out + at) % LINE; at += 16)
        _mm_stream_si128((__m128i *)(out + at), load16(in + at));
    for (; at + LINE <= bytes; at += LINE) {
        prefetch_far(in + at, hints.ahead);
        _mm256_stream_si256((__m256i *)(out + at), load32(in + at));
        _mm256_stream_si256((__m256i *)(out + at + 32), load32(in + at + 32));
    }
    for (; at + 16 <= bytes; at += 16)
        _mm_stream_si128((__m128i *)(out + at), load16(in + at));
    if (at < bytes)
        memmove(out + at, in + at, bytes - at);
}

static void finish(void)
{
    _mm_sfence();
}

/* Whether blocks that cover these bytes, the last overlapping the one before, can all be streamed. */
INLINE bool streams(Hints hints, const uint8_t *out, int bytes)
{
    return hints.stream && ((uintptr_t)out | (uintptr_t)bytes) % 16 == 0;
}

/* Words, clipped to bytes, in their order. */
INLINE VECTOR Words to_bytes(Words first, Words second)
{
    return _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xd8);
}

INLINE VECTOR Words low_bytes(Words words)
{
    return and_words(words, _mm256_set1_epi16(0xff));
}

/* The sums of four rows of bytes: those of the low half of each lane, and those of the high half. */
INLINE VECTOR void weigh_four(Words sums[2], const Words rows[4], const uint8_t weights[4])
{
    const Words upper = _mm256_set1_epi16((short)(weights[0] | weights[1] << 8));
    const Words lower = _mm256_set1_epi16((short)(weights[2] | weights[3] << 8));
    sums[0] = _mm256_add_epi16(_mm256_maddubs_epi16(_mm256_unpacklo_epi8(rows[0], rows[1]), upper),
                               _mm256_maddubs_epi16(_mm256_unpacklo_epi8(rows[2], rows[3]), lower));
    sums[1] = _mm256_add_epi16(_mm256_maddubs_epi16(_mm256_unpackhi_epi8(rows[0], rows[1]), upper),
                               _mm256_maddubs_epi16(_mm256_unpackhi_epi8(rows[2], rows[3]), lower));
}

INLINE VECTOR Words drop_eighths(Words sums)
{
    return _mm256_mulhrs_epi16(sums, _mm256_set1_epi16(1 << 12));
}

/* Sixteen bytes that lie two apart, from the low or the high halves of words. */
INLINE VECTOR Words weigh_alternate(const Eighths *in, ptrdiff_t at, int taps, bool high)
{
    if (taps == 1)
        return high ? _mm256_srli_epi16(load32(in->rows[0] + at - 1), 8)
                    : low_bytes(load32(in->rows[0] + at));
    Words sum = same_words(0);
    for (int k = 0; k < taps; k++) {
        const Words weight = _mm256_set1_epi16((short)(in->weights[k] << 8 * high));
        sum = _mm256_add_epi16(sum, _mm256_maddubs_epi16(load32(in->rows[k] + at - high), weight));
    }
    return drop_eighths(sum);
}

INLINE VECTOR void weigh_alternates(uint8_t *out, const Eighths in, int taps, int count, Hints hints)
{
    const bool stream = streams(hints, out, count);
    FOR_BLOCKS(i, count, 32) { /* no byte before the first is read, nor any after the last */
        if (taps == 1)
            prefetch_far(in.rows[0] + 2 * i, hints.ahead);
        const Words first = weigh_alternate(&in, 2 * i, taps, false);
        put(out + i, to_bytes(first, weigh_alternate(&in, 2 * i + 32, taps, true)), stream);
    }
}

static VECTOR void weigh_bytes(uint8_t *out, const Eighths *rows, int step, int count, Hints hints)
{
    if (count < 32) {
        yk_weigh_bytes(out, rows, step, count, hints);
    } else if (step == 2 && rows->weights[0] == 8) {
        weigh_alternates(out, *rows, 1, count, hints);
    } else if (step == 2) {
        weigh_alternates(out, *rows, 4, count, hints);
    } else {
        const Eighths in = *rows;
        const bool stream = streams(hints, out, count);
        FOR_BLOCKS(i, count, 32) {
            Words sums[2], bytes[4];
            for (int k = 0; k < 4; k++)
                bytes[k] = load32(in.rows[k] + i);
            weigh_four(sums, bytes, in.weights);
            put(out + i, _mm256_packus_epi16(drop_eighths(sums[0]), drop_eighths(sums[1])), stream);
        }
    }
}

static VECTOR void narrow(uint8_t *out, const uint8_t *in, unsigned mask, int shift, int count, Hints hints)
{
    const Words kept = _mm256_set1_epi16((short)mask), half = _mm256_set1_epi16((short)(1 << shift >> 1));
    const __m128i bits = _mm_cvtsi32_si128(shift);
    if (count < 32) {
        yk_narrow(out, in, mask, shift, count, hints);
        return;
    }
    FOR_BLOCKS(i, count, 32) {
        Words codes[2];
        prefetch_far(in + 2 * i, hints.ahead);
        for (int k = 0; k < 2; k++)
            codes[k] =
                _mm256_srl_epi16(_mm256_adds_epu16(and_words(load32(in + 2 * i + 32 * k), kept), half), bits);
        put(out + i, to_bytes(codes[0], codes[1]), streams(hints, out, count));
    }
}

static VECTOR void interleave(uint8_t *out, const uint8_t *even, const uint8_t *odd, int count, Hints hints)
{
    if (count < 32) {
        yk_interleave(out, even, odd, count, hints);
        return;
    }
    FOR_BLOCKS(i, count, 32) {
        const Words first = _mm256_permute4x64_epi64(load32(even + i), 0xd8);
        const Words second = _mm256_permute4x64_epi64(load32(odd + i), 0xd8);
        prefetch_far(even + i, hints.ahead);
        prefetch_far(odd + i, hints.ahead);
        put(out + 2 * i, _mm256_unpacklo_epi8(first, second), streams(hints, out, 2 * count));
        put(out + 2 * i + 32, _mm256_unpackhi_epi8(first, second), streams(hints, out, 2 * count));
    }
}

static VECTOR void split(uint8_t *even, uint8_t *odd, const uint8_t *in, int count, Hints hints)
{
    if (count < 32) {
        yk_split(even, odd, in, count, hints);
        return;
    }
    FOR_BLOCKS(i, count, 32) {
        const Words first = load32(in + 2 * i), second = load32(in + 2 * i + 32);
        prefetch_far(in + 2 * i, hints.ahead);
        put(even + i, to_bytes(low_bytes(first), low_bytes(second)), streams(hints, even, count));
        put(odd + i, to_bytes(_mm256_srli_epi16(first, 8), _mm256_srli_epi16(second, 8)),
            streams(hints, odd, count));
    }
}

/* Four pixels in each lane. With `inner`, four bytes to either side of them may be read. */
INLINE VECTOR Words load_eight(const uint8_t *at, int step, bool inner)
{
    return step == 4 ? load32(at) : inner ? load32(at - 4) : load_lanes(at, 8);
}

/* A shuffle for four pixels of three bytes, moved to where `load_eight` leaves them. Its zeros are -8. */
INLINE VECTOR Words in_lanes(__m128i order, bool inner)
{
    const __m128i late = _mm_add_epi8(order, _mm_set1_epi8(4));
    return inner ? _mm256_set_m128i(order, late) : _mm256_set_m128i(late, order);
}

/* Eight pixels, each in four bytes. */
INLINE VECTOR Words load_pixels(const uint8_t *at, int step, bool inner)
{
    const __m128i spread = _mm_setr_epi8(0, 1, 2, -8, 3, 4, 5, -8, 6, 7, 8, -8, 9, 10, 11, -8);
    return step == 4 ? load32(at) : shuffle(load_eight(at, step, inner), in_lanes(spread, inner));
}

INLINE VECTOR Words two_gains(int16_t low, int16_t high)
{
    return same_words((uint16_t)low | (uint32_t)(uint16_t)high << 16);
}

/* Four vectors of 32-bit values, clipped to bytes, in their order. */
INLINE VECTOR Words quarters_to_bytes(const Words values[4])
{
    const Words bytes = _mm256_packus_epi16(_mm256_packs_epi32(values[0], values[1]),
                                            _mm256_packs_epi32(values[2], values[3]));
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

static VECTOR void scale_bytes(uint8_t *out, const uint8_t *const rows[2], const uint16_t weights[2],
                               const Pairs *pairs, int count, Hints hints)
{
    const Words above = _mm256_set1_epi16((short)weights[0]), below = _mm256_set1_epi16((short)weights[1]);
    const uint8_t *upper = rows[0], *lower = rows[1];
    const Pairs tables = *pairs;
    for (ptrdiff_t i = 0; i < count; i += 32) {
        const int32_t *starts = tables.starts + i / 4;
        Words sums[4];
        prefetch_far(upper + starts[0], hints.ahead);
        prefetch_far(lower + starts[0], hints.ahead);
        for (int k = 0; k < 4; k++) {
            const ptrdiff_t low = starts[2 * k], high = starts[2 * k + 1];
            const Words order = load32(tables.joined + 4 * (i + 8 * k));
            const Words taps = _mm256_add_epi16(
                _mm256_mulhi_epu16(shuffle(load_halves(upper + low, upper + high), order), above),
                _mm256_mulhi_epu16(shuffle(load_halves(lower + low, lower + high), order), below));
            const Words sum = _mm256_madd_epi16(taps, load32(tables.factors + 2 * (i + 8 * k)));
            sums[k] =
                _mm256_srli_epi32(_mm256_add_epi32(sum, same_words(1 << (WEIGHT_BITS + 6))), WEIGHT_BITS + 7);
        }
        store_words(out + i, quarters_to_bytes(sums));
    }
}

INLINE VECTOR uint32_t luma_spaced(uint8_t *out, const uint8_t *in, int step, const LumaGains *gains,
                                   int count, Hints hints)
{
    uint32_t bytes;
    memcpy(&bytes, gains->small, sizeof bytes);
    const Words small = same_words(bytes), large = two_gains(gains->large[0], gains->large[1]);
    const Words bias = same_words(gains->bias);
    Words set = same_words(UINT32_MAX);
    FOR_BLOCKS(i, count, 32) {
        Words sums[4];
        prefetch_far(in + i * step, hints.ahead);
        prefetch_far(in + i * step + 64, hints.ahead);
        for (int k = 0; k < 4; k++) {
            const Words pixels = load_pixels(in + (i + 8 * k) * step, step, k == 1 || k == 2);
            const Words sum = _mm256_madd_epi16(_mm256_maddubs_epi16(pixels, small), large);
            sums[k] = _mm256_srai_epi32(_mm256_add_epi32(sum, bias), LUMA_BITS);
            set = step == 4 ? and_words(set, pixels) : set;
        }
        put(out + i, quarters_to_bytes(sums), streams(hints, out, count));
    }
    uint32_t words[WIDTH], all = UINT32_MAX;
    store_words(words, set);
    for (int k = 0; k < WIDTH; k++)
        all &= words[k];
    return all;
}

static VECTOR uint32_t rgb_luma(uint8_t *out, const uint8_t *in, int step, const LumaGains *gains, int count,
                                Hints hints)
{
    if (count < 32)
        return yk_rgb_luma(out, in, step, gains, count, hints);
    return step == 3 ? luma_spaced(out, in, 3, gains, count, hints)
                     : luma_spaced(out, in, 4, gains, count, hints);
}

/* Eight pixels, weighed down and then across: what each two give as an output's first two taps, and as its
 * last. */
INLINE VECTOR void weigh_pixels(Words sums[2], const Means *in, ptrdiff_t pixel, int step,
                                const Words weights[4], bool inner)
{
    /* Each channel of two neighbours, side by side. */
    const __m128i wide = _mm_setr_epi8(0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15);
    const __m128i narrow = _mm_setr_epi8(0, 3, 1, 4, 2, 5, -8, -8, 6, 9, 7, 10, 8, 11, -8, -8);
    const Words order = step == 4 ? _mm256_set_m128i(wide, wide) : in_lanes(narrow, inner);
    Words means[2];
    for (int k = 0; k < 2; k++)
        means[k] = shuffle(_mm256_avg_epu8(load_eight(in->rows[k][0] + pixel * step, step, inner),
                                           load_eight(in->rows[k][1] + pixel * step, step, inner)),
                           order);
    for (int k = 0; k < 2; k++)
        sums[k] = _mm256_add_epi16(_mm256_maddubs_epi16(means[0], weights[2 * k]),
                                   _mm256_maddubs_epi16(means[1], weights[2 * k + 1]));
}

/* Pairs from `from` up to `to`, in whole blocks of 16. */
INLINE VECTOR void chroma_blocks(uint8_t *out, Means in, int step, const uint8_t weights[4],
                                 const ChromaGains *gains, ptrdiff_t from, ptrdiff_t to)
{
    /* A pixel's four sums meet the two sets of gains in pairs, once as they lie and once swapped. */
    const int16_t *one = gains->gains[0], *other = gains->gains[1];
    const Words straight = _mm256_unpacklo_epi32(two_gains(one[0], one[1]), two_gains(other[2], other[3]));
    const Words crossed = _mm256_unpacklo_epi32(two_gains(one[2], one[3]), two_gains(other[0], other[1]));
    const Words bias = _mm256_unpacklo_epi32(same_words(gains->biases[0]), same_words(gains->biases[1]));
    Words factors[4], sums[2];
    for (int k = 0; k < 4; k++)
        factors[k] = _mm256_set1_epi16((short)((weights[k & 2] | weights[k | 1] << 8) * in.weights[k % 2]));
    weigh_pixels(sums, &in, 2 * from, step, factors, false);
    Words carried = sums[0];
    for (ptrdiff_t i = from; i < to; i += 16) {
        Words pairs[4];
        for (int k = 0; k < 4; k++) {
            weigh_pixels(sums, &in, 2 * (i + 4 * k + 1), step, factors, k < 3);
            const Words first = _mm256_permute4x64_epi64(sums[0], 0x93); /* each to the next pair's place */
            const Words mean = _mm256_add_epi16(_mm256_blend_epi32(first, carried, 3), sums[1]);
            const Words sum = _mm256_add_epi32(_mm256_madd_epi16(mean, straight),
                                               _mm256_madd_epi16(_mm256_shuffle_epi32(mean, 0xb1), crossed));
            pairs[k] = _mm256_srai_epi32(_mm256_add_epi32(sum, bias), GAIN_BITS + SUM_BITS);
            carried = first;
        }
        store_words(out + 2 * i, quarters_to_bytes(pairs));
    }
}

static VECTOR void rgb_chroma(uint8_t *out, const Means *in, int step, const uint8_t weights[4],
                              const ChromaGains *gains, int count)
{
    if (count < 16) {
        yk_rgb_chroma(out, in, step, weights, gains, count);
        return;
    }
    for (int from = 0, to = count / 16 * 16;; from = count - 16, to = count) { /* the last block overlaps */
        if (step == 3)
            chroma_blocks(out, *in, 3, weights, gains, from, to);
        else
            chroma_blocks(out, *in, 4, weights, gains, from, to);
        if (to == count)
            break;
    }
}

const OutputKernels yk_output_avx2 = {
    down,        across, both,       mix,   pack,        to_half,  emit,       finish,
    weigh_bytes, narrow, interleave, split, scale_bytes, rgb_luma, rgb_chroma,
};
#endif
