/* NEON: from samples to pixels, 16 at a time. */
#include "neon.h"

#ifdef YK_NEON

INLINE int16x8_t both(const int32_t row[3], int16x8_t first, int16x8_t last)
{
    return vaddq_s16(vqrdmulhq_s16(first, words(row[1])), vqrdmulhq_s16(last, words(row[2])));
}

/* The outer gains of a MATRIX_LUMA can pass one, so they are applied less one, and the sample is added back.
 */
INLINE int16x8x3_t chroma_levels(const Matrix *m, bool crossed, int16x8_t first, int16x8_t last)
{
    const int one = 1 << GAIN_BITS;
    int16x8x3_t levels;
    levels.val[0] = crossed ? both(m->gains[0], first, last)
                            : vaddq_s16(first, vqrdmulhq_s16(first, words(m->gains[0][1] - one)));
    levels.val[1] = both(m->gains[1], first, last);
    levels.val[2] = crossed ? both(m->gains[2], first, last)
                            : vaddq_s16(last, vqrdmulhq_s16(last, words(m->gains[2][2] - one)));
    return levels;
}

/* Unless the matrix is `full`, its rows share their gain for the first channel, and their bias. */
INLINE void add_luma(uint8x8_t bytes[3], const Matrix *m, bool full, int16x8x3_t chroma, int16x8_t samples)
{
    for (int c = 0; c < 3; c++) {
        const int16x8_t luma = level(samples, m->gains[c * full][0], m->biases[c * full]);
        bytes[c] = to_bytes(vqaddq_s16(luma, chroma.val[c]), m->level_bits);
    }
}

INLINE int16x8_t sample(Line line, ptrdiff_t i)
{
    const int16x8_t above = vld1q_s16(line.above + i);
    return line.share ? lean(above, vld1q_s16(line.below + i), words(-2 * line.share)) : above;
}

INLINE void shade_as(Output out, const Line lines[4], const Matrix *matrix, int count, MatrixShape shape)
{
    /* Copies, which the compiler knows that no store to the pixels can change. */
    const Matrix m = *matrix;
    const Line in[4] = {lines[0], lines[1], lines[2], lines[ALPHA]};
    FOR_BLOCKS(i, count, 16) {
        uint8x8_t bytes[2][4];
        uint8x16x4_t pixels;
        for (ptrdiff_t k = 0, at = i; k < 2; k++, at += 8) {
            if (shape != MATRIX_DIAGONAL)
                add_luma(bytes[k], &m, shape == MATRIX_FULL,
                         chroma_levels(&m, shape != MATRIX_LUMA, sample(in[1], at), sample(in[2], at)),
                         sample(in[0], at));
            for (int c = 0; shape == MATRIX_DIAGONAL && c < 3; c++)
                bytes[k][c] = to_bytes(level(sample(in[c], at), m.gains[c][c], m.biases[c]), m.level_bits);
            bytes[k][ALPHA] =
                in[ALPHA].above ? to_alpha(sample(in[ALPHA], at), &m) : vdup_n_u8((uint8_t)m.opacity);
        }
        for (int c = 0; c < 4; c++)
            pixels.val[c] = vcombine_u8(bytes[0][c], bytes[1][c]);
        put_sixteen(out, i, pixels);
    }
}

void yk_neon_shade(Output out, const Line lines[4], const Matrix *matrix, int count)
{
    if (count < 16 || matrix->shape == MATRIX_ANY)
        yk_portable.shade(out, lines, matrix, count);
    else if (matrix->shape == MATRIX_LUMA)
        shade_as(out, lines, matrix, count, MATRIX_LUMA);
    else if (matrix->shape == MATRIX_DIAGONAL)
        shade_as(out, lines, matrix, count, MATRIX_DIAGONAL);
    else
        shade_as(out, lines, matrix, count, MATRIX_FULL);
}

INLINE int16x8_t lean_quarters(const int16_t *own, int side, int quarters)
{
    return lean(vld1q_s16(own), vld1q_s16(own + side), words(-quarters * (1 << (GAIN_BITS - 2))));
}

INLINE void shade_doubled_as(Output out, const Doubled *in, const Matrix *matrix, int count,
                             Doubling doubling, bool crossed)
{
    static const uint8_t STARTS[16] = {0, 0, 4, 4, 8, 8, 12, 12, 16, 16, 20, 20, 24, 24, 28, 28};
    const Matrix m = *matrix;
    const Place place = in->luma->places[0];
    const ptrdiff_t step = in->luma->step;
    const uint16x8_t mask = vdupq_n_u16((uint16_t)in->luma->mask);
    const uint8x16_t evens =
        vaddq_u8(vld1q_u8(STARTS), vreinterpretq_u8_s16(words((int)(place.low | place.high << 8))));
    for (int y = 0; y < in->rows; y++) {
        const uint8_t *row = in->luma_rows[y] + in->from * step;
        const int16_t *first = in->chroma[y][0], *last = in->chroma[y][1];
        const Output line = skip_rows(out, y, in->out_stride);
        FOR_BLOCKS(i, count, 16) {
            const int16_t *a = first + (i >> 1), *b = last + (i >> 1);
            int16x8_t luma[2]; /* the even pixels, and the odd */
            uint8x8_t bytes[2][3];
            uint8x16x4_t pixels;
            if (step == 1) {
                const uint8x8x2_t codes = vld2_u8(row + i);
                for (int k = 0; k < 2; k++)
                    luma[k] = bytes_to_samples(codes.val[k]);
            } else {
                uint8x16x2_t stored;
                for (int k = 0; k < 2; k++)
                    stored.val[k] = vld1q_u8(row + 2 * i + 16 * k);
                for (int k = 0; k < 2; k++) {
                    const uint8x16_t codes =
                        vqtbl2q_u8(stored, vaddq_u8(evens, vdupq_n_u8((uint8_t)(2 * k))));
                    luma[k] =
                        to_samples(vandq_u16(vshlq_u16(vreinterpretq_u16_u8(codes), words(place.up)), mask));
                }
            }
            const int quarters = doubling == DOUBLE_CENTERED ? 1 : 2;
            int16x8x3_t chroma =
                doubling == DOUBLE_CENTERED
                    ? chroma_levels(&m, crossed, lean_quarters(a, -1, 1), lean_quarters(b, -1, 1))
                    : chroma_levels(&m, crossed, vld1q_s16(a), vld1q_s16(b));
            add_luma(bytes[0], &m, false, chroma, luma[0]);
            if (doubling != DOUBLE_REPEAT)
                chroma =
                    chroma_levels(&m, crossed, lean_quarters(a, 1, quarters), lean_quarters(b, 1, quarters));
            add_luma(bytes[1], &m, false, chroma, luma[1]);
            for (int c = 0; c < 3; c++)
                pixels.val[c] =
                    vzip1q_u8(vcombine_u8(bytes[0][c], vdup_n_u8(0)), vcombine_u8(bytes[1][c], vdup_n_u8(0)));
            pixels.val[ALPHA] = vdupq_n_u8((uint8_t)m.opacity);
            put_sixteen(line, i, pixels);
        }
    }
}

INLINE void shade_doubled_with(Output out, const Doubled *in, const Matrix *matrix, int count, bool crossed)
{
    if (in->doubling == DOUBLE_REPEAT)
        shade_doubled_as(out, in, matrix, count, DOUBLE_REPEAT, crossed);
    else if (in->doubling == DOUBLE_COSITED)
        shade_doubled_as(out, in, matrix, count, DOUBLE_COSITED, crossed);
    else
        shade_doubled_as(out, in, matrix, count, DOUBLE_CENTERED, crossed);
}

static void shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    if (matrix->shape == MATRIX_CROSSED)
        shade_doubled_with(out, in, matrix, count, true);
    else
        shade_doubled_with(out, in, matrix, count, false);
}

void yk_neon_shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    shade_pairs(shade_doubled, 16, out, in, matrix, count);
}

#endif
