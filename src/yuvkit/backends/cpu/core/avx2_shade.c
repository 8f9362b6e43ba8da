/* AVX2: from samples to pixels, 32 at a time. The low half of each vector serves the first 16. */
#include "avx2.h"

#ifdef YK_AVX2

typedef struct {
    __m256i first, green, last;
} Levels;

/* A MATRIX_LUMA. The outer gains can pass one, so they are held less one, and the sample is added back. */
typedef struct {
    __m256i luma, bias, first, green[2], last;
} Gains;

/* For three bytes a pixel: byte k of a channel c goes to place (3k + c) % 16, where it needs only a blend. */
#define PLACED(c, ORDER)                                                                                     \
    {ORDER(KTH(0, c)),  ORDER(KTH(1, c)),  ORDER(KTH(2, c)),  ORDER(KTH(3, c)),  ORDER(KTH(4, c)),  ORDER(KTH(5, c)),  \
     ORDER(KTH(6, c)),  ORDER(KTH(7, c)),  ORDER(KTH(8, c)),  ORDER(KTH(9, c)),  ORDER(KTH(10, c)), ORDER(KTH(11, c)), \
     ORDER(KTH(12, c)), ORDER(KTH(13, c)), ORDER(KTH(14, c)), ORDER(KTH(15, c))}
#define KTH(place, c) (11 * (16 + place - c) % 16) /* 11 is the inverse of 3 */
#define IN_ORDER(k) (k)
#define EVEN_FIRST(k) ((k) / 2 + (k) % 2 * 8)
static const uint8_t PLACES[2][3][16] = {
    {PLACED(0, IN_ORDER), PLACED(1, IN_ORDER), PLACED(2, IN_ORDER)},
    {PLACED(0, EVEN_FIRST), PLACED(1, EVEN_FIRST), PLACED(2, EVEN_FIRST)},
};
static const uint8_t THIRDS[18] = {255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0};
static const uint8_t INTERLEAVED[16] = {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15};

INLINE AVX2 __m256i to_bytes(__m256i low, __m256i high)
{
    return _mm256_packus_epi16(_mm256_srai_epi16(low, LEVEL_BITS), _mm256_srai_epi16(high, LEVEL_BITS));
}

INLINE AVX2 void put_halves(uint8_t *at, const __m256i *vectors, int count, bool stream)
{
    for (int i = 0; i < count; i++)
        put16(at + 16 * i, low_half(vectors[i]), stream);
    for (int i = 0; i < count; i++)
        put16(at + 16 * (count + i), high_half(vectors[i]), stream);
}

/* In each half, `a` has the first eight pixels and `b` the rest; or if `paired`, the even and the odd. */
INLINE AVX2 void put_pixels(Output out, ptrdiff_t i, Levels a, Levels b, __m256i alpha, int bytes, bool paired)
{
    uint8_t *at = out.pixels + i * bytes;
    __m256i c[3] = {to_bytes(a.first, b.first), to_bytes(a.green, b.green), to_bytes(a.last, b.last)};
    __m256i pixels[4];
    if (bytes == 3) {
        const __m256i second = load_twice(THIRDS + 2), third = load_twice(THIRDS + 1);
        for (int k = 0; k < 3; k++)
            c[k] = _mm256_shuffle_epi8(c[k], load_twice(PLACES[paired][k]));
        for (int k = 0; k < 3; k++)
            pixels[k] = _mm256_blendv_epi8(_mm256_blendv_epi8(c[k], c[(k + 1) % 3], second), c[(k + 2) % 3], third);
    } else {
        for (int k = 0; paired && k < 3; k++)
            c[k] = _mm256_shuffle_epi8(c[k], load_twice(INTERLEAVED));
        const __m256i front[2] = {_mm256_unpacklo_epi8(c[0], c[1]), _mm256_unpackhi_epi8(c[0], c[1])};
        const __m256i back[2] = {_mm256_unpacklo_epi8(c[2], alpha), _mm256_unpackhi_epi8(c[2], alpha)};
        for (int k = 0; k < 2; k++) {
            pixels[2 * k] = _mm256_unpacklo_epi16(front[k], back[k]);
            pixels[2 * k + 1] = _mm256_unpackhi_epi16(front[k], back[k]);
        }
    }
    if (can_stream(out, at))
        put_halves(at, pixels, bytes, true);
    else
        put_halves(at, pixels, bytes, false);
}

INLINE AVX2 Gains gains_of(const Matrix *m)
{
    const int one = 1 << GAIN_BITS;
    return (Gains){words(m->gains[0][0]),       words(m->biases[0]),
                   words(m->gains[0][1] - one), {words(m->gains[1][1]), words(m->gains[1][2])},
                   words(m->gains[2][2] - one)};
}

INLINE AVX2 Levels chroma_levels(const Gains *gains, __m256i first, __m256i last)
{
    return (Levels){
        _mm256_add_epi16(first, _mm256_mulhrs_epi16(first, gains->first)),
        _mm256_add_epi16(_mm256_mulhrs_epi16(first, gains->green[0]), _mm256_mulhrs_epi16(last, gains->green[1])),
        _mm256_add_epi16(last, _mm256_mulhrs_epi16(last, gains->last)),
    };
}

INLINE AVX2 Levels with_luma(const Gains *gains, Levels chroma, __m256i samples)
{
    const __m256i luma = _mm256_add_epi16(_mm256_mulhrs_epi16(samples, gains->luma), gains->bias);
    return (Levels){_mm256_adds_epi16(luma, chroma.first), _mm256_adds_epi16(luma, chroma.green),
                    _mm256_adds_epi16(luma, chroma.last)};
}

INLINE AVX2 __m256i level(const int16_t *row, __m256i gain, __m256i bias)
{
    return _mm256_adds_epi16(_mm256_mulhrs_epi16(load_halves(row, row + 16), gain), bias);
}

INLINE AVX2 void shade_as(Output out, const int16_t *const rows[4], const Matrix *matrix, int count, int bytes,
                          MatrixShape shape)
{
    const int16_t *a = rows[0], *b = rows[1], *c = rows[2], *coverage = bytes == 4 ? rows[ALPHA] : NULL;
    const Gains gains = gains_of(matrix);
    const __m256i opacity = _mm256_set1_epi8((char)matrix->opacity);
    const __m256i alpha_gain = words(matrix->alpha_gain), alpha_bias = words(matrix->alpha_bias);
    const Levels own = {words(matrix->gains[0][0]), words(matrix->gains[1][1]), words(matrix->gains[2][2])};
    const Levels bias = {words(matrix->biases[0]), words(matrix->biases[1]), words(matrix->biases[2])};
    FOR_BLOCKS(i, count, 32) {
        Levels levels[2];
        __m256i alpha = opacity;
        for (ptrdiff_t k = 0, at = i; k < 2; k++, at += 8) {
            if (shape == MATRIX_LUMA) {
                const Levels chroma =
                    chroma_levels(&gains, load_halves(b + at, b + at + 16), load_halves(c + at, c + at + 16));
                levels[k] = with_luma(&gains, chroma, load_halves(a + at, a + at + 16));
            } else {
                levels[k] = (Levels){level(a + at, own.first, bias.first), level(b + at, own.green, bias.green),
                                     level(c + at, own.last, bias.last)};
            }
        }
        if (coverage)
            alpha = _mm256_min_epu8(opacity, to_bytes(level(coverage + i, alpha_gain, alpha_bias),
                                                      level(coverage + i + 8, alpha_gain, alpha_bias)));
        put_pixels(out, i, levels[0], levels[1], alpha, bytes, false);
    }
}

AVX2 void yk_avx2_shade(Output out, const int16_t *const rows[4], const Matrix *matrix, int count)
{
    if (count < 32 || matrix->shape == MATRIX_FULL)
        yk_portable.shade(out, rows, matrix, count);
    else if (matrix->shape == MATRIX_LUMA && out.bytes == 4)
        shade_as(out, rows, matrix, count, 4, MATRIX_LUMA);
    else if (matrix->shape == MATRIX_LUMA)
        shade_as(out, rows, matrix, count, 3, MATRIX_LUMA);
    else if (out.bytes == 4)
        shade_as(out, rows, matrix, count, 4, MATRIX_DIAGONAL);
    else
        shade_as(out, rows, matrix, count, 3, MATRIX_DIAGONAL);
}

/* `own` moved towards `neighbor` by so many quarters. */
INLINE AVX2 __m256i lean(__m256i own, const int16_t *neighbor, int quarters)
{
    const __m256i gap = _mm256_sub_epi16(load32(neighbor), own);
    return _mm256_add_epi16(own, _mm256_mulhrs_epi16(gap, words(quarters << (GAIN_BITS - 2))));
}

/* Luma is taken at four times a sample's scale, which needs no shift, and its gain at a quarter. */
INLINE AVX2 void shade_doubled_as(Output out, const Doubled *in, const Matrix *matrix, int count, int bytes,
                                  int step, Doubling doubling)
{
    const Source *source = in->luma;
    const uint8_t *row = in->row + (ptrdiff_t)in->from * step;
    const int16_t *first = in->chroma[0], *last = in->chroma[1];
    const __m256i opacity = _mm256_set1_epi8((char)matrix->opacity);
    const __m256i mask = words((int)source->mask & 0xfffc), sign = words(-0x8000);
    const __m128i up = _mm_cvtsi32_si128(source->places[0].up);
    const __m256i evens_then_odds = _mm256_add_epi16(
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 0, 4, 4, 8, 8, 12, 12, 2, 2, 6, 6, 10, 10, 14, 14)),
        words((int)(source->places[0].low | source->places[0].high << 8)));
    Gains gains = gains_of(matrix);
    gains.luma = words(matrix->gains[0][0] / 4);
    FOR_BLOCKS(i, count, 32) {
        const uint8_t *at = row + i * step;
        const int16_t *a = first + (i >> 1), *b = last + (i >> 1);
        __m256i even, odd;
        if (step == 1) {
            const __m256i codes = _mm256_xor_si256(load32(at), _mm256_set1_epi8(-128));
            even = _mm256_slli_epi16(codes, 8);
            odd = _mm256_and_si256(codes, mask);
        } else {
            const __m256i front = _mm256_shuffle_epi8(load_halves(at, at + 32), evens_then_odds);
            const __m256i back = _mm256_shuffle_epi8(load_halves(at + 16, at + 48), evens_then_odds);
            even = _mm256_sll_epi16(_mm256_unpacklo_epi64(front, back), up);
            odd = _mm256_sll_epi16(_mm256_unpackhi_epi64(front, back), up);
            even = _mm256_xor_si256(_mm256_and_si256(even, mask), sign);
            odd = _mm256_xor_si256(_mm256_and_si256(odd, mask), sign);
        }
        const __m256i u = load32(a), v = load32(b);
        const Levels left = doubling == DOUBLE_CENTERED ? chroma_levels(&gains, lean(u, a - 1, 1), lean(v, b - 1, 1))
                                                        : chroma_levels(&gains, u, v);
        const int quarters = doubling == DOUBLE_CENTERED ? 1 : 2;
        const Levels right = doubling == DOUBLE_REPEAT
                                 ? left
                                 : chroma_levels(&gains, lean(u, a + 1, quarters), lean(v, b + 1, quarters));
        put_pixels(out, i, with_luma(&gains, left, even), with_luma(&gains, right, odd), opacity, bytes, true);
    }
}

INLINE AVX2 void shade_doubled_by(Output out, const Doubled *in, const Matrix *matrix, int count,
                                  Doubling doubling)
{
    if (out.bytes == 4 && in->luma->step == 1)
        shade_doubled_as(out, in, matrix, count, 4, 1, doubling);
    else if (out.bytes == 4)
        shade_doubled_as(out, in, matrix, count, 4, 2, doubling);
    else if (in->luma->step == 1)
        shade_doubled_as(out, in, matrix, count, 3, 1, doubling);
    else
        shade_doubled_as(out, in, matrix, count, 3, 2, doubling);
}

static AVX2 void shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    if (in->doubling == DOUBLE_REPEAT)
        shade_doubled_by(out, in, matrix, count, DOUBLE_REPEAT);
    else if (in->doubling == DOUBLE_COSITED)
        shade_doubled_by(out, in, matrix, count, DOUBLE_COSITED);
    else
        shade_doubled_by(out, in, matrix, count, DOUBLE_CENTERED);
}

void yk_avx2_shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    shade_pairs(shade_doubled, 32, out, in, matrix, count);
}

#endif
