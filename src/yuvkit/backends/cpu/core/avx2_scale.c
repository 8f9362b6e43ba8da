/* AVX2: the two passes of scaling. */
#include <string.h>

#include "avx2.h"

#ifdef YK_AVX2

/* Down ------------------------------------------------------------------------------------------------- */

typedef struct {
    __m256i shuffles[4], mask;
    __m128i up;
    ptrdiff_t offsets[4], step;
} Reader;

/* `loads` is the source's, or 0 for a step of one byte. Gives 16 bytes as words, or else 16 samples before
 * they are centred. */
INLINE AVX2 __m256i read16(const Reader *reader, const uint8_t *at, int loads, bool bytes)
{
    __m256i codes = _mm256_setzero_si256();
    if (loads == 0)
        return _mm256_cvtepu8_epi16(load16(at));
    if (loads == 1)
        codes = _mm256_shuffle_epi8(load32(at), reader->shuffles[0]);
    for (int i = 0; loads > 1 && i < loads; i++) {
        const uint8_t *low = at + reader->offsets[i];
        const __m256i some = _mm256_shuffle_epi8(load_halves(low, low + 8 * reader->step), reader->shuffles[i]);
        codes = _mm256_or_si256(codes, some);
    }
    if (bytes)
        return codes;
    return _mm256_srli_epi16(_mm256_and_si256(_mm256_sll_epi16(codes, reader->up), reader->mask), 2);
}

/* Two rows of bytes, interleaved. Each weight is split into two bytes, which `maddubs` can take. */
INLINE AVX2 __m256i mix_bytes(__m256i pairs, __m256i coarse, __m256i fine, bool has_fine)
{
    const __m256i centered = _mm256_xor_si256(pairs, _mm256_set1_epi8(-128));
    const __m256i most = _mm256_maddubs_epi16(coarse, centered);
    if (!has_fine)
        return most;
    const __m256i rest = _mm256_add_epi16(_mm256_maddubs_epi16(fine, centered), words(128));
    return _mm256_add_epi16(most, _mm256_srai_epi16(rest, 8));
}

INLINE AVX2 void mix_byte_rows(int16_t *out, const Reader *reader, const uint8_t *a, const uint8_t *b,
                               const int32_t *weights, int count, int loads, bool has_fine)
{
    const __m256i coarse = words(weights[0] >> 8 | (weights[1] & 0xff00));
    const __m256i fine = words((weights[0] & 0xff) | (weights[1] & 0xff) << 8);
    if (loads == 0 && count >= 32) {
        FOR_BLOCKS(i, count, 32) {
            const __m256i above = load32(a + i), below = load32(b + i);
            const __m256i first = mix_bytes(_mm256_unpacklo_epi8(above, below), coarse, fine, has_fine);
            const __m256i second = mix_bytes(_mm256_unpackhi_epi8(above, below), coarse, fine, has_fine);
            store16(out + i, low_half(first));
            store16(out + i + 8, low_half(second));
            store16(out + i + 16, high_half(first));
            store16(out + i + 24, high_half(second));
        }
        return;
    }
    FOR_BLOCKS(i, count, 16) {
        const __m256i above = read16(reader, a + i * reader->step, loads, true);
        const __m256i below = read16(reader, b + i * reader->step, loads, true);
        const __m256i pairs = _mm256_or_si256(above, _mm256_slli_epi16(below, 8));
        store32(out + i, mix_bytes(pairs, coarse, fine, has_fine));
    }
}

INLINE AVX2 void weigh_rows(int16_t *out, const Reader *reader, const uint8_t *row, ptrdiff_t stride,
                            const Column *column, int count, int loads, bool bytes)
{
    const int shift = bytes ? WEIGHT_BITS - 6 : WEIGHT_BITS, pair_count = (column->taps + 1) / 2;
    const __m256i start = _mm256_set1_epi32((1 << (shift - 1)) - (SAMPLE_CENTER << shift));
    /* With an odd count, the first row is paired with itself at no weight. */
    const int odd = column->taps % 2;
    int32_t pairs[MAX_VECTOR_TAPS / 2];
    for (int k = 0; k < pair_count; k++)
        pairs[k] = (k || !odd ? column->weights[2 * k - odd] & 0xffff : 0) +
                   column->weights[2 * k - odd + 1] * 65536;
    FOR_BLOCKS(i, count, 16) {
        const uint8_t *a = row + i * reader->step, *b = odd ? a : a + stride;
        __m256i low = start, high = start;
        for (int k = 0;; a = b + stride, b = a + stride) {
            const __m256i above = read16(reader, a, loads, bytes), below = read16(reader, b, loads, bytes);
            const __m256i weights = _mm256_set1_epi32(pairs[k]);
            low = _mm256_add_epi32(low, _mm256_madd_epi16(_mm256_unpacklo_epi16(above, below), weights));
            high = _mm256_add_epi32(high, _mm256_madd_epi16(_mm256_unpackhi_epi16(above, below), weights));
            if (++k == pair_count)
                break;
        }
        store32(out + i, _mm256_packs_epi32(_mm256_srai_epi32(low, shift), _mm256_srai_epi32(high, shift)));
    }
}

INLINE AVX2 void down_as(int16_t *out, const Source *source, const Column *column, int from, int count,
                         int loads, bool bytes)
{
    const ptrdiff_t stride = source->row_stride, step = loads == 0 ? 1 : loads == 1 ? 2 : source->step;
    const uint8_t *row = column->row + from * step;
    const int32_t *weights = column->weights;
    const __m256i center = words(SAMPLE_CENTER);
    Reader reader;
    reader.mask = words((int)source->mask);
    reader.up = _mm_cvtsi32_si128(source->places[0].up);
    reader.step = step;
    for (int i = 0; i < loads; i++) {
        reader.shuffles[i] = load_twice(source->shuffles[i]);
        reader.offsets[i] = i ? source->load_offsets[i] : 0;
    }
    if (column->taps == 1) {
        FOR_BLOCKS(i, count, 16) {
            const __m256i codes = read16(&reader, row + i * step, loads, bytes);
            store32(out + i, _mm256_sub_epi16(bytes ? _mm256_slli_epi16(codes, 6) : codes, center));
        }
    } else if (column->taps > 2 || weights[0] < 0 || weights[1] < 0) {
        weigh_rows(out, &reader, row, stride, column, count, loads, bytes);
    } else if (bytes && weights[0] % 256 == 0) {
        mix_byte_rows(out, &reader, row, row + stride, weights, count, loads, false);
    } else if (bytes) {
        mix_byte_rows(out, &reader, row, row + stride, weights, count, loads, true);
    } else {
        const __m256i share = words(-2 * weights[1]);
        FOR_BLOCKS(i, count, 16) {
            const __m256i above = read16(&reader, row + i * step, loads, false);
            const __m256i below = read16(&reader, row + stride + i * step, loads, false);
            const __m256i change = _mm256_mulhrs_epi16(_mm256_sub_epi16(above, below), share);
            store32(out + i, _mm256_add_epi16(_mm256_sub_epi16(above, center), change));
        }
    }
}

static AVX2 void down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    if (source->step == 1)
        down_as(out, source, column, from, count, 0, true);
    else if (source->loads == 1 && source->bytes)
        down_as(out, source, column, from, count, 1, true);
    else if (source->loads == 1)
        down_as(out, source, column, from, count, 1, false);
    else if (source->loads == 2 && source->bytes)
        down_as(out, source, column, from, count, 2, true);
    else if (source->loads == 2)
        down_as(out, source, column, from, count, 2, false);
    else if (source->bytes)
        down_as(out, source, column, from, count, 4, true);
    else
        down_as(out, source, column, from, count, 4, false);
}

void yk_avx2_down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    down_dense(down, out, source, column, from, count);
}

/* Across ----------------------------------------------------------------------------------------------- */

INLINE AVX2 __m256i round_and_pack(__m256i low, __m256i high)
{
    const __m256i half = _mm256_set1_epi32(1 << (WEIGHT_BITS - 1));
    return _mm256_packs_epi32(_mm256_srai_epi32(_mm256_add_epi32(low, half), WEIGHT_BITS),
                              _mm256_srai_epi32(_mm256_add_epi32(high, half), WEIGHT_BITS));
}

INLINE AVX2 __m256i twice_pair(const int16_t *at)
{
    int32_t pair;
    memcpy(&pair, at, sizeof pair);
    return _mm256_set1_epi32(pair);
}

/* The first two taps of pixels 0 to 3 and 8 to 11. */
INLINE AVX2 __m256i gather_pairs(const int16_t *in, const int32_t *first, ptrdiff_t base)
{
#define TWO(i, lane) _mm256_blend_epi32(twice_pair(in + (first[i] - base)), twice_pair(in + (first[i + 1] - base)), 2 << lane)
    const __m256i low = _mm256_blend_epi32(TWO(0, 0), TWO(2, 2), 0x0c);
    const __m256i high = _mm256_blend_epi32(TWO(8, 4), TWO(10, 6), 0xc0);
#undef TWO
    return _mm256_blend_epi32(low, high, 0xf0);
}

/* In each half, the totals of a, b, c and d. */
INLINE AVX2 __m256i totals(__m256i a, __m256i b, __m256i c, __m256i d)
{
    const __m256i ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    const __m256i cd = _mm256_add_epi32(_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    return _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
}

/* Pixels 0 to 3 and 8 to 11. */
INLINE AVX2 __m256i weigh_each(const int16_t *in, const int32_t *first, ptrdiff_t base, const int16_t *factors,
                               int loads)
{
    __m256i sums[4];
    for (int i = 0; i < 4; i++) {
        const int16_t *low = in + (first[i] - base), *high = in + (first[i + 8] - base);
        sums[i] = _mm256_madd_epi16(load_halves(low, high), load32(factors + 16 * i));
        for (int k = 1; k < loads; k++) {
            const __m256i weights = load32(factors + 16 * i + 8 * GROUP * k);
            sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(load_halves(low + 8 * k, high + 8 * k), weights));
        }
    }
    return totals(sums[0], sums[1], sums[2], sums[3]);
}

/* Pixels 0 to 3 and 8 to 11. */
INLINE AVX2 __m256i weigh_four(const int16_t *in, const int32_t *first, ptrdiff_t base, const uint8_t *shuffles,
                               const int16_t *factors, int loads)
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

INLINE AVX2 void across_as(int16_t *out, const int16_t *in, const Axis *axis, int from, int count, Fetch fetch,
                           int loads)
{
    const int taps = fetch == FETCH_EIGHT ? 1 : (fetch == FETCH_EACH ? 8 : 2) * loads;
    const int picks = fetch == FETCH_EIGHT ? 2 : 4;
    const int32_t *first = axis->first + from;
    const uint8_t *shuffles = axis->shuffles + (ptrdiff_t)from * picks;
    const int16_t *factors = axis->factors + (ptrdiff_t)from * taps;
    const ptrdiff_t base = first[0];
    for (int i = 0; i < count; i += GROUP, first += GROUP, shuffles += GROUP * picks, factors += GROUP * taps) {
        __m256i result;
        if (fetch == FETCH_EIGHT) {
            const int16_t *low = in + (first[0] - base), *high = in + (first[8] - base);
            const __m256i shuffle = load32(shuffles);
            const __m256i left = _mm256_shuffle_epi8(load_halves(low, high), shuffle);
            const __m256i right = _mm256_shuffle_epi8(load_halves(low + 1, high + 1), shuffle);
            result = _mm256_add_epi16(left, _mm256_mulhrs_epi16(_mm256_sub_epi16(left, right), load32(factors)));
        } else if (fetch == FETCH_FOUR) {
            result = round_and_pack(weigh_four(in, first, base, shuffles, factors, loads),
                                    weigh_four(in, first + 4, base, shuffles + 32, factors + 16, loads));
        } else if (fetch == FETCH_PAIR) {
            result = round_and_pack(_mm256_madd_epi16(gather_pairs(in, first, base), load32(factors)),
                                    _mm256_madd_epi16(gather_pairs(in, first + 4, base), load32(factors + 16)));
        } else {
            result = round_and_pack(weigh_each(in, first, base, factors, loads),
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

#endif
