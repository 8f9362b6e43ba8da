/* AVX-512: shading rows of samples. */
#include "avx512_color.h"

#ifdef YK_AVX2

typedef struct {
    const int16_t *above, *below;
    __m512i share;
} Mixer;

INLINE AVX512 __m512i sample(const Mixer *line, ptrdiff_t i, bool mix)
{
    return mix ? mixed(load64(line->above + i), load64(line->below + i), line->share)
               : load64(line->above + i);
}

INLINE AVX512 void mix_block(Samples samples[2], const Mixer lines[3], ptrdiff_t i, bool mix_chroma)
{
    for (int k = 0; k < 2; k++, i += HALF)
        samples[k] = (Samples){sample(&lines[0], i, true), sample(&lines[1], i, mix_chroma),
                               sample(&lines[2], i, mix_chroma)};
}

INLINE AVX512 void shade_as(Output out, const Line lines[4], const Matrix *matrix, int count, int bytes,
                            bool crossed, bool mix_chroma)
{
    const Shader shader = shader_of(matrix, bytes, crossed);
    const Later later = lines[0].later;
    Mixer mixers[3];
    Samples samples[2];
    for (int c = 0; c < 3; c++)
        mixers[c] = (Mixer){lines[c].above, lines[c].share ? lines[c].below : lines[c].above,
                            wide_words(-2 * lines[c].share)};
    ptrdiff_t i = find_head(&out, count, bytes);
    if (i) {
        mix_block(samples, mixers, 0, mix_chroma);
        put_pixels(out.pixels, &shader, samples, (int)i, true, bytes, crossed);
    }
    for (; i + BLOCK <= count; i += BLOCK) {
        for (int k = 0; k < 2; k++)
            prefetch_later(&later, (i >> 5) + k);
        mix_block(samples, mixers, i, mix_chroma);
        put_pixels(out.pixels + i * bytes, &shader, samples, BLOCK, out.stream, bytes, crossed);
    }
    if (i < count) {
        mix_block(samples, mixers, i, mix_chroma);
        put_pixels(out.pixels + i * bytes, &shader, samples, count - (int)i, out.stream, bytes, crossed);
    }
}

INLINE AVX512 void shade_with(Output out, const Line lines[4], const Matrix *matrix, int count, bool crossed)
{
    const bool mix_chroma = lines[1].share || lines[2].share;
    if (out.bytes == 4 && mix_chroma)
        shade_as(out, lines, matrix, count, 4, crossed, true);
    else if (out.bytes == 4)
        shade_as(out, lines, matrix, count, 4, crossed, false);
    else if (mix_chroma)
        shade_as(out, lines, matrix, count, 3, crossed, true);
    else
        shade_as(out, lines, matrix, count, 3, crossed, false);
}

AVX512 void yk_avx512_shade(Output out, const Line lines[4], const Matrix *matrix, int count)
{
    if (matrix->shape < MATRIX_LUMA || lines[ALPHA].above)
        yk_avx2_shade(out, lines, matrix, count);
    else if (matrix->shape == MATRIX_CROSSED)
        shade_with(out, lines, matrix, count, true);
    else
        shade_with(out, lines, matrix, count, false);
}

/* A row of luma in the caller's memory, and its chroma at half the width. */
typedef struct {
    const uint8_t *luma;
    const int16_t *chroma[2];
    __m512i to_luma[2], up, mask; /* for each half */
    __m512i to_own, to_neighbor, shares;
} DoubledRow;

/* Luma comes at four times a sample's scale, which needs no shift. */
INLINE AVX512 void double_block(Samples samples[2], const DoubledRow *row, ptrdiff_t i, int count, int step)
{
    for (int k = 0; k < 2; k++) {
        const int offset = step == 2 ? k * LINE : 0;
        const __m512i bytes =
            _mm512_maskz_loadu_epi8(first_bytes(count * step - offset), row->luma + i * step + offset);
        __m512i luma = _mm512_permutexvar_epi8(row->to_luma[step == 1 && k], bytes), chroma[2];
        if (step == 2)
            luma = _mm512_sllv_epi16(luma, row->up);
        for (int c = 0; c < 2; c++) {
            const __m512i near = load64(row->chroma[c] + (i >> 1) + k * HALF / 2 - 1);
            chroma[c] = mixed(_mm512_permutexvar_epi8(row->to_own, near),
                              _mm512_permutexvar_epi8(row->to_neighbor, near), row->shares);
        }
        samples[k] = (Samples){_mm512_xor_si512(_mm512_and_si512(luma, row->mask), wide_words(-0x8000)),
                               chroma[0], chroma[1]};
    }
}

INLINE AVX512 void shade_doubled_as(Output out, const Doubled *in, const Matrix *matrix, int count, int bytes,
                                    int step, bool crossed)
{
    const Place place = in->luma->places[0];
    const ptrdiff_t ahead = in->ahead;
    /* Quarters of the neighbour on that side, for the left and the right pixel of a pair. */
    const int left = in->doubling == DOUBLE_CENTERED, right = in->doubling == DOUBLE_COSITED ? 2 : left;
    const int quarter = -(1 << (GAIN_BITS - 2));
    const __m512i pairs = _mm512_srli_epi16(word_numbers(), 1);
    DoubledRow row = {
        .to_luma = {picking(word_numbers(), step, (int)place.low, (int)place.high),
                    picking(word_numbers(), step, (int)place.low + HALF, (int)place.high + HALF)},
        .up = wide_words(place.up),
        .mask = wide_words((int)in->luma->mask & 0xfffc),
        .to_own = picking(pairs, 2, 2, 3), /* chroma is loaded from one sample early */
        .to_neighbor = picking(_mm512_add_epi16(pairs, _mm512_set1_epi32(2 << 16)), 2, 0, 1),
        .shares = _mm512_unpacklo_epi16(wide_words(left * quarter), wide_words(right * quarter)),
    };
    Shader shader = shader_of(matrix, bytes, crossed);
    shader.luma = wide_words(matrix->gains[0][0] / 4);
    for (int y = 0; y < in->rows; y++) {
        Output line = skip_rows(out, y, in->out_stride);
        Samples samples[2];
        row.luma = in->luma_rows[y] + in->from * step;
        row.chroma[0] = in->chroma[y][0], row.chroma[1] = in->chroma[y][1];
        ptrdiff_t i = find_head(&line, count, bytes);
        if (i) {
            double_block(samples, &row, 0, (int)i, step);
            put_pixels(line.pixels, &shader, samples, (int)i, true, bytes, crossed);
        }
        for (; i + BLOCK <= count; i += BLOCK) {
            for (int k = 0; k < step; k++)
                prefetch_far(row.luma + i * step + k * LINE, ahead);
            double_block(samples, &row, i, BLOCK, step);
            put_pixels(line.pixels + i * bytes, &shader, samples, BLOCK, line.stream, bytes, crossed);
        }
        if (i < count) {
            double_block(samples, &row, i, count - (int)i, step);
            put_pixels(line.pixels + i * bytes, &shader, samples, count - (int)i, line.stream, bytes,
                       crossed);
        }
    }
}

INLINE AVX512 void shade_doubled_with(Output out, const Doubled *in, const Matrix *matrix, int count,
                                      bool crossed)
{
    if (out.bytes == 4 && in->luma->step == 1)
        shade_doubled_as(out, in, matrix, count, 4, 1, crossed);
    else if (out.bytes == 4)
        shade_doubled_as(out, in, matrix, count, 4, 2, crossed);
    else if (in->luma->step == 1)
        shade_doubled_as(out, in, matrix, count, 3, 1, crossed);
    else
        shade_doubled_as(out, in, matrix, count, 3, 2, crossed);
}

static AVX512 void shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    if (matrix->shape == MATRIX_CROSSED)
        shade_doubled_with(out, in, matrix, count, true);
    else
        shade_doubled_with(out, in, matrix, count, false);
}

void yk_avx512_shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    shade_pairs(shade_doubled, 2, out, in, matrix, count);
}

#endif
