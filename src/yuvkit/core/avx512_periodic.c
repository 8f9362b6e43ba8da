/* AVX-512: all three steps at once, where taps and weights repeat and so stay in registers.
 *
 * Reading and writing memory then overlap, which they cannot when each step takes a row in turn.
 */
#include "avx512_color.h"

#ifdef YK_AVX2

enum { ROWS_AHEAD = 2 };

/* The source of one output row. */
typedef struct {
    const uint8_t *above[3], *below[3]; /* for each channel, at sample 0 */
    const uint8_t *later[4];            /* to prefetch: a row of each, and a second of luma */
    int eighths[2];                     /* of the row above, for luma and for chroma */
} SourceRows;

/* Half a block's taps: a shuffle of the masked bytes from `start` on, and 64ths for each of the two rows. */
typedef struct {
    ptrdiff_t start;
    __mmask64 masks[2];
    __m512i shuffle, above, below;
} Taps;

INLINE AVX512 Taps find_taps(const Program *program, const SourceRows *rows, int c, int x)
{
    const Period *period = &program->periods[c];
    const Span span = period->spans[x];
    const __m512i eighths = load64(period->eighths + 2 * x);
    return (Taps){span.start,
                  {first_bytes(span.length), first_bytes(span.length - LINE)},
                  _mm512_sub_epi8(load64(period->offsets + 2 * x), _mm512_set1_epi8((char)span.start)),
                  _mm512_mullo_epi16(eighths, wide_words(rows->eighths[c])),
                  _mm512_mullo_epi16(eighths, wide_words(8 - rows->eighths[c]))};
}

/* What a loop is specialised for. */
typedef struct {
    int reach;
    int mixes;   /* a bit for luma, and one for chroma, that needs both of its rows */
    bool masked; /* which is slower, but lets loads stop with the row */
} Reading;

INLINE AVX512 __m512i read_pairs(const Taps *taps, const uint8_t *row, Reading how)
{
    const uint8_t *at = row + taps->start;
    if (!how.masked)
        return pick(at, taps->shuffle, how.reach);
    const __m512i first = _mm512_maskz_loadu_epi8(taps->masks[0], at);
    if (how.reach == LINE)
        return _mm512_permutexvar_epi8(taps->shuffle, first);
    return _mm512_permutex2var_epi8(first, taps->shuffle, _mm512_maskz_loadu_epi8(taps->masks[1], at + LINE));
}

INLINE AVX512 Samples sample_half(const Taps both_taps[2], const SourceRows *rows, Reading how)
{
    __m512i sums[3];
    for (int c = 0; c < 3; c++) {
        const Taps *taps = &both_taps[c > 0];
        const __m512i above = _mm512_maddubs_epi16(read_pairs(taps, rows->above[c], how), taps->above);
        sums[c] = _mm512_sub_epi16(above, wide_words(SAMPLE_CENTER));
        if (how.mixes >> (c > 0) & 1)
            sums[c] = _mm512_add_epi16(
                sums[c], _mm512_maddubs_epi16(read_pairs(taps, rows->below[c], how), taps->below));
    }
    return (Samples){sums[0], sums[1], sums[2]};
}

/* Whole blocks from pixel `x` on, all of whose halves have the same taps. */
INLINE AVX512 void shade_middle_as(Output out, const Shader *shader, const Program *program,
                                   const SourceRows *source, int x, int blocks, int bytes, bool crossed,
                                   int reach, int mixes)
{
    const SourceRows rows = *source;
    const ptrdiff_t advances[2] = {program->periods[0].advance, program->periods[1].advance};
    const bool long_rows = mixes & 1 || reach > LINE; /* these are faster prefetched to level 2 */
    Taps taps[2] = {find_taps(program, &rows, 0, x), find_taps(program, &rows, 1, x)};
    for (; blocks; blocks--, out.pixels += BLOCK * bytes) {
        Samples samples[2];
        for (int k = 0; k < 2; k++, taps[0].start += advances[0], taps[1].start += advances[1]) {
            for (int i = 0; i < 3 + (mixes & 1) && (long_rows || !k); i++) {
                if (long_rows)
                    prefetch_far(rows.later[i], taps[i % 3 > 0].start);
                else
                    prefetch(rows.later[i], taps[i % 3 > 0].start);
            }
            samples[k] = sample_half(taps, &rows, (Reading){reach, mixes, false});
        }
        put_pixels(out.pixels, shader, samples, BLOCK, out.stream, bytes, crossed);
    }
}

/* One row. Taps are clamped at its ends, so each half of a block there loads its own. */
INLINE AVX512 void shade_row_as(Output out, const Shader *shader, const Program *program,
                                const SourceRows *rows, Rect area, int bytes, bool crossed, int reach)
{
    const int head = find_head(&out, area.width, bytes);
    const int mixes = (rows->eighths[0] < 8) | (rows->eighths[1] < 8) << 1;
    const int from = MAX(head, program->periodic_from - area.x);
    const int to = MIN(area.width, program->periodic_to - area.x);
    for (int i = 0, count; i < area.width; i += count) {
        const int blocks = i < from ? 0 : (to - i) / BLOCK, x = area.x + i;
        count = blocks > 0 ? blocks * BLOCK : i < head ? head : MIN(BLOCK, area.width - i);
        if (blocks <= 0) {
            Samples samples[2];
            for (int k = 0; k < 2; k++) {
                const Taps taps[2] = {find_taps(program, rows, 0, x + k * HALF),
                                      find_taps(program, rows, 1, x + k * HALF)};
                samples[k] = sample_half(taps, rows, (Reading){reach, 3, true});
            }
            put_pixels(skip(out, i).pixels, shader, samples, count, out.stream, bytes, crossed);
        } else if (mixes == 0) {
            shade_middle_as(skip(out, i), shader, program, rows, x, blocks, bytes, crossed, reach, 0);
        } else if (mixes == 1) {
            shade_middle_as(skip(out, i), shader, program, rows, x, blocks, bytes, crossed, reach, 1);
        } else if (mixes == 2) {
            shade_middle_as(skip(out, i), shader, program, rows, x, blocks, bytes, crossed, reach, 2);
        } else {
            shade_middle_as(skip(out, i), shader, program, rows, x, blocks, bytes, crossed, reach, 3);
        }
    }
}

INLINE SourceRows find_rows(const Quad *quad, int row)
{
    SourceRows rows;
    for (int c = 0; c < 3; c++) {
        const Axis *y = quad->program->channels[c].y;
        const Source *source = &quad->sources[c];
        rows.above[c] = source->data + y->first[row] * source->row_stride + source->places[0].high;
        rows.below[c] = rows.above[c] + (y->taps - 1) * source->row_stride;
        rows.eighths[c > 0] = weight_at(y, row, 0) >> (WEIGHT_BITS - 3);
        const ptrdiff_t ahead =
            (y->first[MIN(row + ROWS_AHEAD, y->count - 1)] - y->first[row]) * source->row_stride;
        rows.later[c] = rows.below[c] + ahead;
        if (c == 0)
            rows.later[3] = rows.above[c] + ahead;
    }
    return rows;
}

INLINE AVX512 void shade_periodic_as(Output out, ptrdiff_t out_stride, const Quad *quad, Rect area, int bytes,
                                     bool crossed)
{
    const Program *program = quad->program;
    const Shader shader = shader_of(&program->matrix, bytes, crossed);
    for (int y = 0; y < area.height; y++) {
        const SourceRows rows = find_rows(quad, area.y + y);
        if (program->reach == LINE)
            shade_row_as(skip_rows(out, y, out_stride), &shader, program, &rows, area, bytes, crossed, LINE);
        else
            shade_row_as(skip_rows(out, y, out_stride), &shader, program, &rows, area, bytes, crossed,
                         2 * LINE);
    }
}

AVX512 void yk_avx512_shade_periodic(Output out, ptrdiff_t out_stride, const Quad *quad, Rect area)
{
    const bool crossed = quad->program->matrix.shape == MATRIX_CROSSED;
    if (out.bytes == 4 && crossed)
        shade_periodic_as(out, out_stride, quad, area, 4, true);
    else if (out.bytes == 4)
        shade_periodic_as(out, out_stride, quad, area, 4, false);
    else if (crossed)
        shade_periodic_as(out, out_stride, quad, area, 3, true);
    else
        shade_periodic_as(out, out_stride, quad, area, 3, false);
}

#endif
