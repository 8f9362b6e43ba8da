/* AVX-512: short filters, down and across. AVX2's loops take the rest. */
#include "avx512.h"

#ifdef YK_AVX2

/* As avx2.h's `mix_bytes`. */
INLINE AVX512 __m512i mix_wide_bytes(__m512i pairs, __m512i coarse, __m512i fine, bool has_fine)
{
    const __m512i centered = _mm512_xor_si512(pairs, _mm512_set1_epi8(-128));
    const __m512i most = _mm512_maddubs_epi16(coarse, centered);
    if (!has_fine)
        return most;
    return _mm512_add_epi16(most, _mm512_mulhrs_epi16(_mm512_maddubs_epi16(fine, centered), wide_words(128)));
}

INLINE void prefetch_rows(const uint8_t *at, const ptrdiff_t aheads[2], int step)
{
    for (int row = 0; row < 2; row++)
        for (int k = 0; aheads[row] && k < 32 * step; k += 64)
            prefetch_far(at + k, aheads[row]);
}

INLINE AVX512 void down_as(int16_t *out, const Source *source, const Column *column, int from, int count,
                           int step)
{
    const Place place = source->places[0];
    const int32_t upper = column->weights[0], lower = (1 << WEIGHT_BITS) - upper;
    const uint8_t *a = column->row + from * step, *b = column->taps == 2 ? a + source->row_stride : a;
    const ptrdiff_t ahead = column->ahead;
    const uint8_t *newest = (ahead < 0) == (b > a) ? a : b;
    const ptrdiff_t aheads[2] = {ahead, column->fresh_rows > 1 ? ahead + (newest == a ? b - a : a - b) : 0};
    const __m512i shuffle = picking(word_numbers(), step, (int)place.low, (int)place.high);
    if (source->bytes) {
        const __m512i coarse = wide_words(upper >> 8 | (lower & 0xff00));
        const __m512i fine = wide_words((upper & 0xff) | (lower & 0xff) << 8);
        FOR_BLOCKS(i, count, 32) {
            prefetch_rows(newest + i * step, aheads, step);
            const __m512i pairs =
                _mm512_mask_blend_epi8(0xaaaaaaaaaaaaaaaa, pick(a + i * step, shuffle, 32 * step),
                                       pick(b + i * step, shuffle, 32 * step));
            store64(out + i, mix_wide_bytes(pairs, coarse, fine, upper % 256));
        }
        return;
    }
    const __m512i up = wide_words(place.up), mask = wide_words((int)source->mask),
                  share = wide_words(-2 * lower);
    FOR_BLOCKS(i, count, 32) {
        __m512i rows[2];
        prefetch_rows(newest + i * step, aheads, step);
        for (int k = 0; k < 2; k++) {
            const __m512i codes = pick((k ? b : a) + i * step, shuffle, 32 * step);
            rows[k] = _mm512_srli_epi16(_mm512_and_si512(_mm512_sllv_epi16(codes, up), mask), 2);
        }
        store64(out + i, _mm512_sub_epi16(mixed(rows[0], rows[1], share), wide_words(SAMPLE_CENTER)));
    }
}

static AVX512 void down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    const int32_t upper = column->weights[0];
    const bool narrow =
        column->taps <= 2 && column->bits == WEIGHT_BITS && upper > 0 && upper <= 1 << WEIGHT_BITS;
    if (narrow && count >= 32 && source->step == 1)
        down_as(out, source, column, from, count, 1);
    else if (narrow && count >= 32 && source->step == 2)
        down_as(out, source, column, from, count, 2);
    else if (narrow && count >= 32 && source->step == 4)
        down_as(out, source, column, from, count, 4);
    else
        yk_avx2_down(out, source, column, from, count);
}

void yk_avx512_down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    down_dense(down, out, source, column, from, count);
}

/* Each group's shuffle, for the samples from its first tap on. */
INLINE AVX512 __m512i shuffle_of(const uint8_t *offsets, int32_t first)
{
    return _mm512_sub_epi8(load64(offsets), _mm512_set1_epi8((char)(2 * first)));
}

INLINE AVX512 void across_eights(int16_t *out, const int16_t *in, const Axis *axis, int from, int count)
{
    const int32_t *first = axis->first + from;
    const uint8_t *offsets = axis->offsets + 2 * from;
    const int16_t *factors = axis->factors + from;
    for (ptrdiff_t i = 0; i < count; i += 2 * GROUP) {
        const int16_t *at = in + (first[i] - first[0]);
        const __m512i shuffle = shuffle_of(offsets + 2 * i, first[i]);
        const __m512i left = _mm512_permutexvar_epi8(shuffle, load64(at));
        store64(out + i, mixed(left, _mm512_permutexvar_epi8(shuffle, load64(at + 1)), load64(factors + i)));
    }
}

INLINE AVX512 void across_fours(int16_t *out, const int16_t *in, const Axis *axis, int from, int count,
                                int loads)
{
    const int32_t *first = axis->first + from;
    const uint8_t *offsets = axis->offsets + 4 * from;
    const int16_t *factors = axis->factors + (ptrdiff_t)2 * loads * from;
    /* The low word of each sum, with a group's quarters back in their order. */
    const __m512i in_order =
        _mm512_castsi256_si512(_mm256_setr_epi16(0, 2, 4, 6, 16, 18, 20, 22, 8, 10, 12, 14, 24, 26, 28, 30));
    for (ptrdiff_t i = 0; i < count; i += GROUP) {
        const int16_t *at = in + (first[i] - first[0]);
        const __m512i shuffle = shuffle_of(offsets + 4 * i, first[i]);
        __m512i sum = _mm512_set1_epi32(1 << (WEIGHT_BITS - 1));
        for (int k = 0; k < loads; k++, factors += 2 * GROUP)
            sum =
                _mm512_add_epi32(sum, _mm512_madd_epi16(_mm512_permutexvar_epi8(shuffle, load64(at + 2 * k)),
                                                        load64(factors)));
        store32(out + i, _mm512_castsi512_si256(
                             _mm512_permutexvar_epi16(in_order, _mm512_srai_epi32(sum, WEIGHT_BITS))));
    }
}

AVX512 void yk_avx512_across(int16_t *out, const int16_t *in, const Axis *axis, int from, int count)
{
    if (!axis->offsets)
        yk_avx2_across(out, in, axis, from, count);
    else if (axis->fetch == FETCH_EIGHT)
        across_eights(out, in, axis, from, count);
    else if (axis->loads == 1)
        across_fours(out, in, axis, from, count, 1);
    else if (axis->loads == 2)
        across_fours(out, in, axis, from, count, 2);
    else
        across_fours(out, in, axis, from, count, 3);
}

INLINE AVX512 void across_bytes_as(const ByteRows *rows, int from, int count, int row_count, int reach,
                                   bool has_fine)
{
    const Windows windows = *rows->windows;
    const uint8_t *const in[2] = {rows->in[0], rows->in[row_count - 1]};
    int16_t *const out[2] = {rows->out[0], rows->out[row_count - 1]};
    const ptrdiff_t ahead = rows->ahead;
    for (ptrdiff_t i = 0, x = from; i < count; i += 32, x += 32) {
        const int32_t start = windows.wide_starts[x / GROUP];
        const __m512i shuffle =
            _mm512_sub_epi8(load64(windows.offsets + 2 * x), _mm512_set1_epi8((char)start));
        const __m512i coarse = load64(windows.coarse + 2 * x), fine = load64(windows.fine + 2 * x);
        for (int r = 0; r < row_count; r++) {
            for (int k = 0; k < reach; k += 64)
                prefetch(in[r] + start + k, ahead);
            store64(out[r] + i, mix_wide_bytes(pick(in[r] + start, shuffle, reach), coarse, fine, has_fine));
        }
    }
}

INLINE AVX512 void across_bytes_by(const ByteRows *rows, int from, int count, int row_count)
{
    const Windows *windows = rows->windows;
    if (windows->reach == 64 && !windows->has_fine)
        across_bytes_as(rows, from, count, row_count, 64, false);
    else if (windows->reach == 64)
        across_bytes_as(rows, from, count, row_count, 64, true);
    else if (!windows->has_fine)
        across_bytes_as(rows, from, count, row_count, 128, false);
    else
        across_bytes_as(rows, from, count, row_count, 128, true);
}

AVX512 void yk_avx512_across_bytes(const ByteRows *rows, int from, int count)
{
    if (!rows->windows->reach)
        yk_avx2_across_bytes(rows, from, count);
    else if (rows->count == 2)
        across_bytes_by(rows, from, count, 2);
    else
        across_bytes_by(rows, from, count, 1);
}

#endif
