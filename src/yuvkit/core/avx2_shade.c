/* AVX2: shading rows of samples. */
#include "avx2_color.h"

#ifdef YK_AVX2

typedef struct {
    const int16_t *above, *below;
    __m256i share; /* negative, so that a whole one fits */
} Mixer;

INLINE AVX2 Mixer mixer_of(Line line)
{
    return (Mixer){line.above, line.share ? line.below : line.above, words(-2 * line.share)};
}

INLINE AVX2 __m256i sample(const Mixer *line, ptrdiff_t i, bool mix)
{
    const __m256i above = load32(line->above + i);
    if (!mix)
        return above;
    return _mm256_add_epi16(
        above, _mm256_mulhrs_epi16(_mm256_sub_epi16(above, load32(line->below + i)), line->share));
}

INLINE AVX2 __m256i level(__m256i samples, __m256i gain, __m256i bias)
{
    return _mm256_adds_epi16(_mm256_mulhrs_epi16(samples, gain), bias);
}

INLINE AVX2 void shade_as(Output out, const Line lines[4], const Matrix *matrix, int count, int bytes,
                          MatrixShape shape, bool mix_first, bool mix_others, bool has_alpha)
{
    const Mixer a = mixer_of(lines[0]), b = mixer_of(lines[1]), c = mixer_of(lines[2]);
    const Mixer coverage = mixer_of(lines[ALPHA]);
    const bool crossed = shape != MATRIX_LUMA;
    const Gains gains = gains_of(matrix, crossed);
    const Drop drop = dropping(matrix->level_bits, !crossed);
    const __m256i opacity = _mm256_set1_epi8((char)matrix->opacity);
    const __m256i alpha_gain = words(matrix->alpha_gain), alpha_bias = words(matrix->alpha_bias);
    const int k1 = shape == MATRIX_DIAGONAL,
              k2 = 2 * k1; /* otherwise each row's gain for the first channel */
    const Levels own = {words(matrix->gains[0][0]), words(matrix->gains[1][k1]), words(matrix->gains[2][k2])};
    const Levels bias = {words(matrix->biases[0]), words(matrix->biases[1]), words(matrix->biases[2])};
    const Later later = lines[0].later;
    FOR_BLOCKS(i, count, 32) {
        Levels levels[2];
        __m256i alpha = opacity;
        prefetch_later(&later, i >> 5);
        for (ptrdiff_t k = 0, at = i; k < 2; k++, at += 16) {
            const Levels in = {sample(&a, at, mix_first), sample(&b, at, mix_others),
                               sample(&c, at, mix_others)};
            const Levels chroma = chroma_levels(&gains, crossed, in.green, in.last);
            if (shape == MATRIX_DIAGONAL)
                levels[k] =
                    (Levels){level(in.first, own.first, bias.first), level(in.green, own.green, bias.green),
                             level(in.last, own.last, bias.last)};
            else if (shape == MATRIX_FULL)
                levels[k] = (Levels){_mm256_adds_epi16(level(in.first, own.first, bias.first), chroma.first),
                                     _mm256_adds_epi16(level(in.first, own.green, bias.green), chroma.green),
                                     _mm256_adds_epi16(level(in.first, own.last, bias.last), chroma.last)};
            else
                levels[k] = with_luma(&gains, chroma, in.first);
        }
        if (has_alpha)
            alpha = _mm256_min_epu8(opacity,
                                    to_bytes(level(sample(&coverage, i, true), alpha_gain, alpha_bias),
                                             level(sample(&coverage, i + 16, true), alpha_gain, alpha_bias),
                                             dropping(LEVEL_BITS, true)));
        put_pixels(out, i, levels[0], levels[1], drop, alpha, bytes, STRAIGHT);
    }
}

INLINE AVX2 void shade_by(Output out, const Line lines[4], const Matrix *matrix, int count, int bytes,
                          MatrixShape shape)
{
    if (bytes == 4 && lines[ALPHA].above)
        shade_as(out, lines, matrix, count, bytes, shape, true, true, true);
    else if (lines[0].share && (lines[1].share || lines[2].share))
        shade_as(out, lines, matrix, count, bytes, shape, true, true, false);
    else if (lines[1].share || lines[2].share)
        shade_as(out, lines, matrix, count, bytes, shape, false, true, false);
    else if (lines[0].share)
        shade_as(out, lines, matrix, count, bytes, shape, true, false, false);
    else
        shade_as(out, lines, matrix, count, bytes, shape, false, false, false);
}

INLINE AVX2 void shade_into(Output out, const Line lines[4], const Matrix *matrix, int count,
                            MatrixShape shape)
{
    if (out.bytes == 4)
        shade_by(out, lines, matrix, count, 4, shape);
    else
        shade_by(out, lines, matrix, count, 3, shape);
}

AVX2 void yk_avx2_shade(Output out, const Line lines[4], const Matrix *matrix, int count)
{
    if (count < 32 || matrix->shape == MATRIX_ANY)
        yk_portable.shade(out, lines, matrix, count);
    else if (matrix->shape == MATRIX_LUMA)
        shade_into(out, lines, matrix, count, MATRIX_LUMA);
    else if (matrix->shape == MATRIX_CROSSED)
        shade_into(out, lines, matrix, count, MATRIX_CROSSED);
    else if (matrix->shape == MATRIX_DIAGONAL)
        shade_into(out, lines, matrix, count, MATRIX_DIAGONAL);
    else
        shade_into(out, lines, matrix, count, MATRIX_FULL);
}

#endif
