/* 128-bit vectors: from samples or codes to pixels, sixteen at a time. */
#include "simd128.h"

#ifdef YK_SIMD128

typedef struct {
    Vector of[3];
} Levels;

typedef struct {
    Vector of[3][3], biases[3], drop, opacity;
} Gains;

/* Gains are quartered for the channels that come as codes in the top of a word, at four times a sample's
 * scale. Otherwise the outer ones of a MATRIX_LUMA can pass one, so they are held less one. */
INLINE TARGET Gains gains_of(const Matrix *m, bool crossed, bool luma_codes, bool chroma_codes)
{
    Gains gains;
    for (int c = 0; c < 3; c++) {
        for (int k = 0; k < 3; k++) {
            const bool outer = !crossed && c != 1 && k;
            const int32_t gain = m->gains[c][k];
            gains.of[c][k] = words((k ? chroma_codes : luma_codes) ? gain / 4 : gain - (outer << GAIN_BITS));
        }
        gains.biases[c] = words(m->biases[c]);
    }
    gains.drop = dropping(m->level_bits);
    gains.opacity = all_bytes(m->opacity);
    return gains;
}

INLINE TARGET Levels chroma_levels(const Gains *gains, bool crossed, bool codes, Vector first, Vector last)
{
    Levels levels;
    for (int c = 0; c < 3; c++) {
        const Vector from_first = scale(first, gains->of[c][1]), from_last = scale(last, gains->of[c][2]);
        if (crossed || c == 1)
            levels.of[c] = add(from_first, from_last);
        else if (codes)
            levels.of[c] = c ? from_last : from_first;
        else
            levels.of[c] = c ? add(from_last, last) : add(from_first, first);
    }
    return levels;
}

INLINE TARGET Levels lit(Levels chroma, Vector luma)
{
    return (Levels){{add_saturated(chroma.of[0], luma), add_saturated(chroma.of[1], luma),
                     add_saturated(chroma.of[2], luma)}};
}

/* The two are the first and last eight pixels, or if `alternate`, the even and the odd ones. */
INLINE TARGET void put_levels(Output out, ptrdiff_t i, const Gains *gains, Levels a, Levels b, Vector alpha,
                              bool alternate)
{
    static const uint8_t INTERLEAVED[16] = {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15};
    Vector channels[3];
    for (int c = 0; c < 3; c++) {
        channels[c] = narrow_words(drop(a.of[c], gains->drop), drop(b.of[c], gains->drop));
        if (alternate)
            channels[c] = shuffle(channels[c], load(INTERLEAVED));
    }
    put_channels(out, i, channels, alpha);
}

typedef struct {
    const int16_t *above, *below;
    Vector share;
} Mixer;

INLINE TARGET Vector sample(const Mixer *line, ptrdiff_t i, bool mix)
{
    return mix ? lean(load(line->above + i), load(line->below + i), line->share) : load(line->above + i);
}

INLINE TARGET void shade_as(Output out, const Line lines[4], const Matrix *matrix, int count,
                            MatrixShape shape, bool mix_first, bool mix_others, bool has_alpha)
{
    const Matrix m = *matrix; /* a copy, which the compiler knows that no store can change */
    const Gains gains = gains_of(&m, shape != MATRIX_LUMA, false, false);
    const Later later = lines[0].later;
    Mixer in[4];
    for (int c = 0; c < 4; c++)
        in[c] = (Mixer){lines[c].above, lines[c].share ? lines[c].below : lines[c].above,
                        words(-2 * lines[c].share)};
    FOR_BLOCKS(i, count, 16) {
        Levels levels[2];
        if (later.rows[0])
            prefetch(later.rows[i >> 4 & 1], (i >> 5) * later.steps[0]);
        for (ptrdiff_t k = 0, at = i; k < 2; k++, at += 8) {
            const Vector samples[3] = {sample(&in[0], at, mix_first), sample(&in[1], at, mix_others),
                                       sample(&in[2], at, mix_others)};
            const Levels chroma = chroma_levels(&gains, shape != MATRIX_LUMA, false, samples[1], samples[2]);
            if (shape == MATRIX_LUMA)
                levels[k] = lit(chroma, level(samples[0], gains.of[0][0], gains.biases[0]));
            for (int c = 0; shape == MATRIX_FULL && c < 3; c++)
                levels[k].of[c] =
                    add_saturated(chroma.of[c], level(samples[0], gains.of[c][0], gains.biases[c]));
            for (int c = 0; shape == MATRIX_DIAGONAL && c < 3; c++)
                levels[k].of[c] = level(samples[c], gains.of[c][c], gains.biases[c]);
        }
        const Vector alpha = has_alpha
                                 ? to_alpha(sample(&in[ALPHA], i, true), sample(&in[ALPHA], i + 8, true), &m)
                                 : gains.opacity;
        put_levels(out, i, &gains, levels[0], levels[1], alpha, false);
    }
}

INLINE TARGET void shade_by(Output out, const Line lines[4], const Matrix *matrix, int count,
                            MatrixShape shape)
{
    if (lines[ALPHA].above)
        shade_as(out, lines, matrix, count, shape, true, true, true);
    else if (lines[0].share)
        shade_as(out, lines, matrix, count, shape, true, true, false);
    else if (lines[1].share || lines[2].share)
        shade_as(out, lines, matrix, count, shape, false, true, false);
    else
        shade_as(out, lines, matrix, count, shape, false, false, false);
}

TARGET void yk_simd128_shade(Output out, const Line lines[4], const Matrix *matrix, int count)
{
    if (count < 16 || matrix->shape == MATRIX_ANY)
        yk_portable.shade(out, lines, matrix, count);
    else if (matrix->shape == MATRIX_LUMA && out.bytes == 4)
        shade_by(with_bytes(out, 4), lines, matrix, count, MATRIX_LUMA);
    else if (matrix->shape == MATRIX_LUMA)
        shade_by(with_bytes(out, 3), lines, matrix, count, MATRIX_LUMA);
    else if (matrix->shape == MATRIX_DIAGONAL)
        shade_by(out, lines, matrix, count, MATRIX_DIAGONAL);
    else
        shade_by(out, lines, matrix, count, MATRIX_FULL);
}

/* Centred codes in the top of each word: of the even and the odd pixels, or of the two chroma channels. */
typedef struct {
    Vector even, odd;
} Pairs;

typedef struct {
    Vector picks, up, mask;
} PairReader;

/* For pairs that take four bytes, in which their codes lie at these places. */
INLINE TARGET PairReader pair_reader(const Source *source, Place even, Place odd)
{
    static const uint8_t STARTS[16] = {0, 0, 4, 4, 8, 8, 12, 12, 0, 0, 4, 4, 8, 8, 12, 12};
    const Vector within =
        zip_low(64, words((int)(even.low | even.high << 8)), words((int)(odd.low | odd.high << 8)));
    return (PairReader){add(load(STARTS), within), words(1 << even.up), words((int)source->mask & 0xfffc)};
}

INLINE TARGET PairReader luma_reader(const Source *luma)
{
    const Place even = luma->places[0];
    return pair_reader(luma, even, (Place){even.low + 2, even.high + 2, even.up});
}

/* Eight pairs, each of 2 * `step` bytes. */
INLINE TARGET Pairs read_pairs(const PairReader *reader, const uint8_t *at, int step, bool shifted)
{
    if (step == 1) {
        const Vector codes = xor_bits(load(at), all_bytes(128));
        return (Pairs){shift_up(codes, 8), and_bits(codes, words(0xff00))};
    }
    const Vector front = shuffle(load(at), reader->picks), back = shuffle(load(at + 16), reader->picks);
    Vector codes[2] = {zip_low(64, front, back), zip_high(64, front, back)};
    for (int k = 0; k < 2; k++)
        codes[k] = xor_bits(and_bits(shifted ? multiply(codes[k], reader->up) : codes[k], reader->mask),
                            words(0x8000));
    return (Pairs){codes[0], codes[1]};
}

INLINE TARGET Vector lean_quarters(const int16_t *own, int side, int quarters)
{
    return lean(load(own), load(own + side), words(-quarters * (1 << (GAIN_BITS - 2))));
}

INLINE TARGET void shade_doubled_as(Output out, const Doubled *in, const Matrix *matrix, int count, int step,
                                    Doubling doubling, bool crossed)
{
    const Gains gains = gains_of(matrix, crossed, true, false);
    const PairReader reader = luma_reader(in->luma);
    const ptrdiff_t ahead = in->ahead;
    const int quarters = doubling == DOUBLE_CENTERED ? 1 : 2;
    for (int y = 0; y < in->rows; y++) {
        const uint8_t *row = in->luma_rows[y] + in->from * step;
        const int16_t *first = in->chroma[y][0], *last = in->chroma[y][1];
        const Output line = skip_rows(out, y, in->out_stride);
        FOR_BLOCKS(i, count, 16) {
            const int16_t *a = first + (i >> 1), *b = last + (i >> 1);
            const Pairs luma = read_pairs(&reader, row + i * step, step, true);
            prefetch(row + i * step, ahead);
            const Levels left =
                doubling == DOUBLE_CENTERED
                    ? chroma_levels(&gains, crossed, false, lean_quarters(a, -1, 1), lean_quarters(b, -1, 1))
                    : chroma_levels(&gains, crossed, false, load(a), load(b));
            const Levels right = doubling == DOUBLE_REPEAT
                                     ? left
                                     : chroma_levels(&gains, crossed, false, lean_quarters(a, 1, quarters),
                                                     lean_quarters(b, 1, quarters));
            put_levels(line, i, &gains, lit(left, level(luma.even, gains.of[0][0], gains.biases[0])),
                       lit(right, level(luma.odd, gains.of[0][0], gains.biases[0])), gains.opacity, true);
        }
    }
}

INLINE TARGET void shade_doubled_by(Output out, const Doubled *in, const Matrix *matrix, int count, int step,
                                    bool crossed)
{
    if (in->doubling == DOUBLE_REPEAT)
        shade_doubled_as(out, in, matrix, count, step, DOUBLE_REPEAT, crossed);
    else if (in->doubling == DOUBLE_COSITED)
        shade_doubled_as(out, in, matrix, count, step, DOUBLE_COSITED, crossed);
    else
        shade_doubled_as(out, in, matrix, count, step, DOUBLE_CENTERED, crossed);
}

static TARGET void shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    const bool crossed = matrix->shape == MATRIX_CROSSED;
    if (in->luma->step == 1 && crossed)
        shade_doubled_by(out, in, matrix, count, 1, true);
    else if (in->luma->step == 1 && out.bytes == 4)
        shade_doubled_by(with_bytes(out, 4), in, matrix, count, 1, false);
    else if (in->luma->step == 1)
        shade_doubled_by(out, in, matrix, count, 1, false);
    else if (crossed)
        shade_doubled_by(out, in, matrix, count, 2, true);
    else
        shade_doubled_by(out, in, matrix, count, 2, false);
}

void yk_simd128_shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    shade_pairs(shade_doubled, 16, out, in, matrix, count);
}

/* LAYOUT_PACKED stands for both layouts whose luma has a step of two. */
INLINE TARGET void shade_repeated_as(Output out, ptrdiff_t out_stride, const Repeated *in,
                                     const Matrix *matrix, int count, Layout layout, bool crossed)
{
    const Source *sources = in->sources;
    const Gains gains = gains_of(matrix, crossed, true, true);
    const PairReader luma = luma_reader(sources),
                     chroma = pair_reader(sources + 1, sources[1].places[0], sources[2].places[0]);
    const Repeated rows = *in;
    const int step = layout == LAYOUT_PACKED ? 2 : 1;
    const bool swapped = layout == LAYOUT_BYTE_PAIRS && sources[1].places[0].low;
    FOR_BLOCKS(i, count, 16) {
        Pairs codes;
        if (layout == LAYOUT_PLANAR) {
            Vector both[2];
            for (int c = 0; c < 2; c++) {
                both[c] =
                    zip_low(8, longs(0), xor_bits(load_eight(rows.chroma[c] + (i >> 1)), all_bytes(128)));
                prefetch(rows.chroma[c] + (i >> 1), rows.chroma_ahead);
            }
            codes = (Pairs){both[0], both[1]};
        } else {
            codes = read_pairs(&chroma, rows.chroma[0] + i * step, step, false);
            prefetch(rows.chroma[0] + i * step, rows.chroma_ahead);
        }
        const Vector first = swapped ? codes.odd : codes.even, last = swapped ? codes.even : codes.odd;
        const Levels tint = lit(chroma_levels(&gains, crossed, true, first, last), gains.biases[0]);
        for (int y = 0; y < 2 && y < rows.rows; y++) {
            codes = read_pairs(&luma, rows.luma[y] + i * step, step, false);
            prefetch(rows.luma[y] + i * step, rows.luma_ahead);
            put_levels(skip_rows(out, y, out_stride), i, &gains, lit(tint, scale(codes.even, gains.of[0][0])),
                       lit(tint, scale(codes.odd, gains.of[0][0])), gains.opacity, true);
        }
    }
}

INLINE TARGET void shade_repeated_by(Output out, ptrdiff_t out_stride, const Repeated *in,
                                     const Matrix *matrix, int count, bool crossed)
{
    if (in->layout == LAYOUT_PLANAR)
        shade_repeated_as(out, out_stride, in, matrix, count, LAYOUT_PLANAR, crossed);
    else if (in->layout == LAYOUT_BYTE_PAIRS)
        shade_repeated_as(out, out_stride, in, matrix, count, LAYOUT_BYTE_PAIRS, crossed);
    else
        shade_repeated_as(out, out_stride, in, matrix, count, LAYOUT_PACKED, crossed);
}

TARGET void yk_simd128_shade_repeated(Output out, ptrdiff_t out_stride, const Repeated *in,
                                      const Matrix *matrix, int count)
{
    if (matrix->shape == MATRIX_CROSSED)
        shade_repeated_by(out, out_stride, in, matrix, count, true);
    else if (out.bytes == 4)
        shade_repeated_by(with_bytes(out, 4), out_stride, in, matrix, count, false);
    else
        shade_repeated_by(with_bytes(out, 3), out_stride, in, matrix, count, false);
}

#endif
