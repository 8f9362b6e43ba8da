/* AVX2: scaling along a row. */
#include <string.h>

#include "avx2.h"

#ifdef YK_AVX2

INLINE AVX2 __m256i round_and_pack(int bits, __m256i low, __m256i high)
{
    const __m256i half = _mm256_set1_epi32(1 << (bits - 1));
    return _mm256_packs_epi32(_mm256_srai_epi32(_mm256_add_epi32(low, half), bits),
                              _mm256_srai_epi32(_mm256_add_epi32(high, half), bits));
}

INLINE AVX2 __m256i every_pair(const int16_t *at)
{
    int32_t pair;
    memcpy(&pair, at, sizeof pair);
    return _mm256_set1_epi32(pair);
}

/* The first two taps of pixels 0 to 3 and 8 to 11. This is faster than a gather instruction. */
INLINE AVX2 __m256i gather_pairs(const int16_t *in, const int32_t *first, ptrdiff_t base)
{
    __m256i twos[4];
    for (int k = 0; k < 4; k++) {
        const int32_t *two = first + k / 2 * 8 + k % 2 * 2;
        twos[k] =
            _mm256_blend_epi32(every_pair(in + (two[0] - base)), every_pair(in + (two[1] - base)), 0xaa);
    }
    return _mm256_blend_epi32(_mm256_blend_epi32(twos[0], twos[1], 0xcc),
                              _mm256_blend_epi32(twos[2], twos[3], 0xcc), 0xf0);
}

/* In each half, the totals of a, b, c and d. */
INLINE AVX2 __m256i totals(__m256i a, __m256i b, __m256i c, __m256i d)
{
    const __m256i ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    const __m256i cd = _mm256_add_epi32(_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    return _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
}

/* Pixels 0 to 3 and 8 to 11. */
INLINE AVX2 __m256i weigh_each(const int16_t *in, const int32_t *first, ptrdiff_t base,
                               const int16_t *factors, int loads)
{
    __m256i sums[4];
    for (int i = 0; i < 4; i++) {
        const int16_t *low = in + (first[i] - base), *high = in + (first[i + 8] - base);
        sums[i] = _mm256_madd_epi16(load_halves(low, high), load32(factors + 16 * i));
        for (int k = 1; k < loads; k++) {
            const __m256i weights = load32(factors + 16 * i + 8 * GROUP * k);
            sums[i] =
                _mm256_add_epi32(sums[i], _mm256_madd_epi16(load_halves(low + 8 * k, high + 8 * k), weights));
        }
    }
    return totals(sums[0], sums[1], sums[2], sums[3]);
}

/* Pixels 0 to 3 and 8 to 11. */
INLINE AVX2 __m256i weigh_four(const int16_t *in, const int32_t *first, ptrdiff_t base,
                               const uint8_t *shuffles, const int16_t *factors, int loads)
{
    const int16_t *low = in + (first[0] - base), *high = in + (first[8] - base);
    const __m256i shuffle = load32(shuffles);
    __m256i sum = _mm256_setzero_si256();
    for (int k = 0; k < loads; k++) {
        const __m256i pairs = _mm256_shuffle_epi8(load_halves(low + 2 * k, high + 2 * k), shuffle);
        sum = _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, load32(factors + 2 * GROUP * k)));
    }
    return sum;
}

INLINE AVX2 void across_as(int16_t *out, const int16_t *in, const Axis *axis, int from, int count,
                           Fetch fetch, int loads)
{
    const int taps = fetch == FETCH_EIGHT ? 1 : (fetch == FETCH_EACH ? 8 : 2) * loads;
    const int bits = fetch == FETCH_EACH ? axis->bits : WEIGHT_BITS;
    const int picks = fetch == FETCH_EIGHT ? 2 : 4;
    const int32_t *first = axis->first + from;
    const uint8_t *shuffles = axis->shuffles + (ptrdiff_t)from * picks;
    const int16_t *factors = axis->factors + (ptrdiff_t)from * taps;
    const ptrdiff_t base = first[0];
    for (int i = 0; i < count;
         i += GROUP, first += GROUP, shuffles += GROUP * picks, factors += GROUP * taps) {
        __m256i result;
        if (fetch == FETCH_EIGHT) {
            const int16_t *low = in + (first[0] - base), *high = in + (first[8] - base);
            const __m256i shuffle = load32(shuffles);
            const __m256i left = _mm256_shuffle_epi8(load_halves(low, high), shuffle);
            const __m256i right = _mm256_shuffle_epi8(load_halves(low + 1, high + 1), shuffle);
            result =
                _mm256_add_epi16(left, _mm256_mulhrs_epi16(_mm256_sub_epi16(left, right), load32(factors)));
        } else if (fetch == FETCH_FOUR) {
            result = round_and_pack(bits, weigh_four(in, first, base, shuffles, factors, loads),
                                    weigh_four(in, first + 4, base, shuffles + 32, factors + 16, loads));
        } else if (fetch == FETCH_PAIR) {
            result =
                round_and_pack(bits, _mm256_madd_epi16(gather_pairs(in, first, base), load32(factors)),
                               _mm256_madd_epi16(gather_pairs(in, first + 4, base), load32(factors + 16)));
        } else {
            result = round_and_pack(bits, weigh_each(in, first, base, factors, loads),
                                    weigh_each(in, first + 4, base, factors + 64, loads));
        }
        store32(out + i, result);
    }
}

AVX2 void yk_avx2_across(int16_t *out, const int16_t *in, const Axis *axis, int from, int count)
{
    const Fetch fetch = axis->fetch;
    if (fetch == FETCH_EIGHT)
        across_as(out, in, axis, from, count, FETCH_EIGHT, 1);
    else if (fetch == FETCH_PAIR)
        across_as(out, in, axis, from, count, FETCH_PAIR, 1);
    else if (fetch == FETCH_FOUR && axis->loads == 1)
        across_as(out, in, axis, from, count, FETCH_FOUR, 1);
    else if (fetch == FETCH_FOUR && axis->loads == 2)
        across_as(out, in, axis, from, count, FETCH_FOUR, 2);
    else if (fetch == FETCH_FOUR)
        across_as(out, in, axis, from, count, FETCH_FOUR, 3);
    else if (fetch == FETCH_EACH && axis->loads == 1)
        across_as(out, in, axis, from, count, FETCH_EACH, 1);
    else if (fetch == FETCH_EACH && axis->loads == 2)
        across_as(out, in, axis, from, count, FETCH_EACH, 2);
    else if (fetch == FETCH_EACH)
        across_as(out, in, axis, from, count, FETCH_EACH, axis->loads);
    else
        yk_portable.across(out, in, axis, from, count);
}

/* No `loads` stands for halving. */
INLINE AVX2 void across_bytes_as(const ByteRows *rows, int from, int count, int row_count, int loads,
                                 bool has_fine)
{
    const Windows *windows = rows->windows;
    const int32_t *starts = windows->starts + from / 8 * loads;
    const ptrdiff_t origin = windows->starts[0] + 2 * from;
    const uint8_t *shuffles = windows->shuffles + 2 * from * loads;
    const uint8_t *coarse = windows->coarse + 2 * from, *fine = windows->fine + 2 * from;
    const uint8_t *const in[2] = {rows->in[0], rows->in[row_count - 1]};
    int16_t *const out[2] = {rows->out[0], rows->out[row_count - 1]};
    const ptrdiff_t ahead = rows->ahead;
    for (ptrdiff_t i = 0; i < count; i += GROUP, starts += 2 * loads) {
        __m256i samples[2];
        for (int r = 0; r < row_count; r++) {
            const uint8_t *first = in[r] + (loads ? starts[0] : origin + 2 * i);
            __m256i pairs = loads ? _mm256_setzero_si256() : load32(first);
            prefetch(first, ahead);
            for (int k = 0; k < loads; k++) {
                const __m256i bytes = load_halves(in[r] + starts[2 * k], in[r] + starts[2 * k + 1]);
                const __m256i shuffle = load32(shuffles + 2 * (i * loads + GROUP * k));
                pairs = _mm256_or_si256(pairs, _mm256_shuffle_epi8(bytes, shuffle));
            }
            samples[r] = mix_bytes(pairs, load32(coarse + 2 * i), load32(fine + 2 * i), has_fine);
        }
        for (int r = 0; r < row_count; r++)
            store32(out[r] + i, samples[r]);
    }
}

INLINE AVX2 void across_bytes_by(const ByteRows *rows, int from, int count, int row_count)
{
    const Windows *windows = rows->windows;
    if (windows->halving && !windows->has_fine)
        across_bytes_as(rows, from, count, row_count, 0, false);
    else if (windows->loads == 1 && !windows->has_fine)
        across_bytes_as(rows, from, count, row_count, 1, false);
    else if (windows->loads == 1)
        across_bytes_as(rows, from, count, row_count, 1, true);
    else if (windows->loads == 2 && !windows->has_fine)
        across_bytes_as(rows, from, count, row_count, 2, false);
    else if (windows->loads == 2)
        across_bytes_as(rows, from, count, row_count, 2, true);
    else
        across_bytes_as(rows, from, count, row_count, 4, true);
}

AVX2 void yk_avx2_across_bytes(const ByteRows *rows, int from, int count)
{
    if (rows->count == 2)
        across_bytes_by(rows, from, count, 2);
    else
        across_bytes_by(rows, from, count, 1);
}

#endif
