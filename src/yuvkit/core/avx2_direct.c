/* AVX2: shading a picture at its own width, straight from the caller's memory. */
#include "avx2_color.h"

#ifdef YK_AVX2

/* `own` moved towards `neighbor` by so many quarters. */
INLINE AVX2 __m256i lean(__m256i own, const int16_t *neighbor, int quarters)
{
    const __m256i gap = _mm256_sub_epi16(load32(neighbor), own);
    return _mm256_add_epi16(own, _mm256_mulhrs_epi16(gap, words(quarters << (GAIN_BITS - 2))));
}

/* Luma is taken at four times a sample's scale, which needs no shift, and its gain at a quarter. */
INLINE AVX2 void shade_doubled_as(Output out, const Doubled *in, const Matrix *matrix, int count, int bytes,
                                  int step, Doubling doubling, bool crossed)
{
    const Source *source = in->luma;
    const ptrdiff_t ahead = in->ahead;
    const __m256i opacity = _mm256_set1_epi8((char)matrix->opacity);
    const __m256i mask = words((int)source->mask & 0xfffc), sign = words(-0x8000);
    const bool shifted = source->places[0].up;
    const __m128i up = _mm_cvtsi32_si128(source->places[0].up);
    const __m256i evens_then_odds = _mm256_add_epi16(
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 0, 4, 4, 8, 8, 12, 12, 2, 2, 6, 6, 10, 10, 14, 14)),
        words((int)(source->places[0].low | source->places[0].high << 8)));
    const Drop drop = dropping(matrix->level_bits, !crossed);
    Gains gains = gains_of(matrix, crossed);
    gains.luma = words(matrix->gains[0][0] / 4);
    for (int y = 0; y < in->rows; y++) {
        const uint8_t *row = in->luma_rows[y] + in->from * step;
        const int16_t *first = in->chroma[y][0], *last = in->chroma[y][1];
        const Output line = skip_rows(out, y, in->out_stride);
        FOR_BLOCKS(i, count, 32) {
            const uint8_t *at = row + i * step;
            const int16_t *a = first + (i >> 1), *b = last + (i >> 1);
            __m256i even, odd;
            prefetch_far(at, ahead);
            if (step == 1) {
                const __m256i codes = _mm256_xor_si256(load32(at), _mm256_set1_epi8(-128));
                even = _mm256_slli_epi16(codes, 8);
                odd = _mm256_and_si256(codes, mask);
            } else {
                const __m256i front = _mm256_shuffle_epi8(load_halves(at, at + 32), evens_then_odds);
                const __m256i back = _mm256_shuffle_epi8(load_halves(at + 16, at + 48), evens_then_odds);
                even = _mm256_unpacklo_epi64(front, back);
                odd = _mm256_unpackhi_epi64(front, back);
                if (shifted) {
                    even = _mm256_sll_epi16(even, up);
                    odd = _mm256_sll_epi16(odd, up);
                }
                even = _mm256_xor_si256(_mm256_and_si256(even, mask), sign);
                odd = _mm256_xor_si256(_mm256_and_si256(odd, mask), sign);
            }
            const __m256i u = load32(a), v = load32(b);
            const Levels left = doubling == DOUBLE_CENTERED
                                    ? chroma_levels(&gains, crossed, lean(u, a - 1, 1), lean(v, b - 1, 1))
                                    : chroma_levels(&gains, crossed, u, v);
            const int quarters = doubling == DOUBLE_CENTERED ? 1 : 2;
            const Levels right =
                doubling == DOUBLE_REPEAT
                    ? left
                    : chroma_levels(&gains, crossed, lean(u, a + 1, quarters), lean(v, b + 1, quarters));
            put_pixels(line, i, with_luma(&gains, left, even), with_luma(&gains, right, odd), drop, opacity,
                       bytes, EVEN);
        }
    }
}

INLINE AVX2 void shade_doubled_by(Output out, const Doubled *in, const Matrix *matrix, int count,
                                  Doubling doubling, bool crossed)
{
    if (out.bytes == 4 && in->luma->step == 1)
        shade_doubled_as(out, in, matrix, count, 4, 1, doubling, crossed);
    else if (out.bytes == 4)
        shade_doubled_as(out, in, matrix, count, 4, 2, doubling, crossed);
    else if (in->luma->step == 1)
        shade_doubled_as(out, in, matrix, count, 3, 1, doubling, crossed);
    else
        shade_doubled_as(out, in, matrix, count, 3, 2, doubling, crossed);
}

INLINE AVX2 void shade_doubled_with(Output out, const Doubled *in, const Matrix *matrix, int count,
                                    bool crossed)
{
    if (in->doubling == DOUBLE_REPEAT)
        shade_doubled_by(out, in, matrix, count, DOUBLE_REPEAT, crossed);
    else if (in->doubling == DOUBLE_COSITED)
        shade_doubled_by(out, in, matrix, count, DOUBLE_COSITED, crossed);
    else
        shade_doubled_by(out, in, matrix, count, DOUBLE_CENTERED, crossed);
}

static AVX2 void shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    if (matrix->shape == MATRIX_CROSSED)
        shade_doubled_with(out, in, matrix, count, true);
    else
        shade_doubled_with(out, in, matrix, count, false);
}

void yk_avx2_shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    shade_pairs(shade_doubled, 32, out, in, matrix, count);
}

/* Centred codes in the top of each word: luma, or pairs of chroma. Bytes come SPLIT, others STRAIGHT. */
INLINE AVX2 void widen(__m256i codes[2], __m256i bytes)
{
    bytes = _mm256_xor_si256(bytes, _mm256_set1_epi8(-128));
    codes[0] = _mm256_unpacklo_epi8(_mm256_setzero_si256(), bytes);
    codes[1] = _mm256_unpackhi_epi8(_mm256_setzero_si256(), bytes);
}

INLINE AVX2 void read_codes(__m256i codes[2], const uint8_t *at, Layout layout, __m256i mask, __m256i shuffle)
{
    if (layout == LAYOUT_PLANAR || layout == LAYOUT_BYTE_PAIRS)
        widen(codes, load32(at));
    for (int k = 0; layout == LAYOUT_WORD_PAIRS && k < 2; k++)
        codes[k] = _mm256_xor_si256(_mm256_and_si256(load32(at + 32 * k), mask), words(-0x8000));
    for (int k = 0; layout == LAYOUT_PACKED && k < 2; k++)
        codes[k] =
            _mm256_shuffle_epi8(_mm256_xor_si256(load32(at + 32 * k), _mm256_set1_epi8(-128)), shuffle);
}

INLINE AVX2 __m256i word_pairs(int low, int high)
{
    return _mm256_unpacklo_epi16(words(low), words(high));
}

/* A shuffle that takes these bytes from every four. ZERO gives zero. */
enum { ZERO = 0x80 };
INLINE AVX2 __m256i from_each_four(int a, int b, int c, int d)
{
    const __m128i starts = _mm_setr_epi8(0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12);
    return _mm256_add_epi8(_mm256_broadcastsi128_si256(starts), word_pairs(a | b << 8, c | d << 8));
}

/* Chroma stays in its pairs, where one multiplication serves two channels and two rows share the result. */
INLINE AVX2 void shade_repeated_as(Output out, ptrdiff_t out_stride, const Repeated *in, const Matrix *matrix,
                                   int count, int bytes, Layout layout, int rows, bool crossed)
{
    const int step = layout == LAYOUT_PLANAR || layout == LAYOUT_BYTE_PAIRS ? 1 : 2;
    const int y = (int)in->sources[0].places[0].low;
    const int u = (int)in->sources[1].places[0].low, v = (int)in->sources[2].places[0].low;
    const int swap = layout != LAYOUT_PLANAR && u > v;
    const int32_t outer[2] = {matrix->gains[0][1] / 4, matrix->gains[2][2] / 4};
    const int32_t inner[2] = {matrix->gains[1][1] / 4, matrix->gains[1][2] / 4};
    const __m256i outer_gains = word_pairs(outer[swap], outer[!swap]),
                  green_gains = word_pairs(inner[swap], inner[!swap]);
    const int32_t across[2] = {matrix->gains[2][1] / 4, matrix->gains[0][2] / 4};
    const __m256i crossed_gains = word_pairs(across[swap], across[!swap]);
    const Drop drop = dropping(matrix->level_bits, !crossed);
    const __m256i luma_gain = words(matrix->gains[0][0] / 4), bias = words(matrix->biases[0]);
    const __m256i twice[2] = {from_each_four(0, 1, 0, 1), from_each_four(2, 3, 2, 3)};
    const __m256i to_first = twice[swap], to_last = twice[!swap], exchange = from_each_four(2, 3, 0, 1);
    const __m256i to_luma = from_each_four(ZERO, y, ZERO, y + 2),
                  to_chroma = from_each_four(ZERO, MIN(u, v), ZERO, MAX(u, v));
    const __m256i mask = words((int)in->sources[0].mask & 0xfffc),
                  opacity = _mm256_set1_epi8((char)matrix->opacity);
    const uint8_t *const luma[2] = {in->luma[0], in->luma[1]};
    const uint8_t *const chroma[2] = {layout == LAYOUT_PACKED ? luma[0] : in->chroma[0], in->chroma[1]};
    const ptrdiff_t luma_ahead = in->luma_ahead, chroma_ahead = in->chroma_ahead;
    FOR_BLOCKS(i, count, 32) {
        __m256i codes[2];
        Levels tint[2];
        if (layout == LAYOUT_PLANAR) {
            const __m128i a = load16(chroma[0] + (i >> 1)), b = load16(chroma[1] + (i >> 1));
            widen(codes, _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_unpacklo_epi8(a, b)),
                                                 _mm_unpackhi_epi8(a, b), 1));
            prefetch(chroma[0] + (i >> 1), chroma_ahead);
            prefetch(chroma[1] + (i >> 1), chroma_ahead);
        } else {
            read_codes(codes, chroma[0] + i * step, layout, mask, to_chroma);
            if (layout != LAYOUT_PACKED)
                prefetch(chroma[0] + i * step, chroma_ahead);
        }
        for (int k = 0; k < 2; k++) {
            const __m256i parts = _mm256_mulhrs_epi16(codes[k], green_gains);
            const __m256i green = _mm256_add_epi16(parts, _mm256_shuffle_epi8(parts, exchange));
            __m256i others = _mm256_mulhrs_epi16(codes[k], outer_gains);
            if (crossed)
                others = _mm256_add_epi16(
                    others, _mm256_shuffle_epi8(_mm256_mulhrs_epi16(codes[k], crossed_gains), exchange));
            const __m256i biased = rows == 2 ? _mm256_add_epi16(others, bias) : others;
            tint[k] = (Levels){_mm256_shuffle_epi8(biased, to_first),
                               rows == 2 ? _mm256_add_epi16(green, bias) : green,
                               _mm256_shuffle_epi8(biased, to_last)};
        }
        for (int row = 0; row < rows; row++) {
            Levels levels[2];
            read_codes(codes, luma[row] + i * step, layout, mask, to_luma);
            prefetch(luma[row] + i * step, luma_ahead);
            for (int k = 0; k < 2; k++) {
                const __m256i light = _mm256_mulhrs_epi16(codes[k], luma_gain);
                levels[k] = lit(tint[k], rows == 2 ? light : _mm256_add_epi16(light, bias));
            }
            put_pixels((Output){out.pixels + row * out_stride, bytes, out.stream}, i, levels[0], levels[1],
                       drop, opacity, bytes, step == 1 ? SPLIT : STRAIGHT);
        }
    }
}

INLINE AVX2 void shade_repeated_by(Output out, ptrdiff_t out_stride, const Repeated *in, const Matrix *matrix,
                                   int count, Layout layout, bool crossed)
{
    const bool two = layout != LAYOUT_PACKED && in->rows == 2;
    if (out.bytes == 4 && two)
        shade_repeated_as(out, out_stride, in, matrix, count, 4, layout, 2, crossed);
    else if (out.bytes == 4)
        shade_repeated_as(out, out_stride, in, matrix, count, 4, layout, 1, crossed);
    else if (two)
        shade_repeated_as(out, out_stride, in, matrix, count, 3, layout, 2, crossed);
    else
        shade_repeated_as(out, out_stride, in, matrix, count, 3, layout, 1, crossed);
}

INLINE AVX2 void shade_repeated_with(Output out, ptrdiff_t out_stride, const Repeated *in,
                                     const Matrix *matrix, int count, bool crossed)
{
    if (in->layout == LAYOUT_PLANAR)
        shade_repeated_by(out, out_stride, in, matrix, count, LAYOUT_PLANAR, crossed);
    else if (in->layout == LAYOUT_BYTE_PAIRS)
        shade_repeated_by(out, out_stride, in, matrix, count, LAYOUT_BYTE_PAIRS, crossed);
    else if (in->layout == LAYOUT_WORD_PAIRS)
        shade_repeated_by(out, out_stride, in, matrix, count, LAYOUT_WORD_PAIRS, crossed);
    else
        shade_repeated_by(out, out_stride, in, matrix, count, LAYOUT_PACKED, crossed);
}

AVX2 void yk_avx2_shade_repeated(Output out, ptrdiff_t out_stride, const Repeated *in, const Matrix *matrix,
                                 int count)
{
    if (matrix->shape == MATRIX_CROSSED)
        shade_repeated_with(out, out_stride, in, matrix, count, true);
    else
        shade_repeated_with(out, out_stride, in, matrix, count, false);
}

#endif
