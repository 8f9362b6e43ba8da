/* AVX2: weighing rows into one. */
#include "avx2.h"

#ifdef YK_AVX2

typedef struct {
    __m256i shuffles[4], mask;
    __m128i shift; /* to 14 bits */
    bool left;
    ptrdiff_t offsets[4], step;
} Reader;

typedef enum { STEP_1, STEP_2, STEP_4, TWO_LOADS, FOUR_LOADS } Reading;

INLINE int loads_of(Reading how)
{
    return how == STEP_1 ? 0 : how == STEP_2 ? 1 : how == FOUR_LOADS ? 4 : 2;
}

/* STEP_4 leaves its middle quarters exchanged, to be put right once, after the rows are weighed. */
INLINE AVX2 __m256i in_order(__m256i samples, Reading how)
{
    return how == STEP_4 ? _mm256_permute4x64_epi64(samples, _MM_SHUFFLE(3, 1, 2, 0)) : samples;
}

/* Sixteen bytes as words, or else sixteen samples before they are centred. */
INLINE AVX2 __m256i read16(const Reader *reader, const uint8_t *at, Reading how, bool bytes)
{
    __m256i codes = _mm256_setzero_si256();
    if (how == STEP_1)
        return _mm256_cvtepu8_epi16(load16(at));
    for (int i = 0; i < loads_of(how); i++) {
        const uint8_t *low = at + reader->offsets[i];
        const __m256i some = how <= STEP_4 ? load32(at + 32 * i) : load_halves(low, low + 8 * reader->step);
        codes = _mm256_or_si256(codes, _mm256_shuffle_epi8(some, reader->shuffles[i]));
    }
    if (bytes)
        return codes;
    codes = _mm256_and_si256(codes, reader->mask);
    return reader->left ? _mm256_sll_epi16(codes, reader->shift) : _mm256_srl_epi16(codes, reader->shift);
}

INLINE AVX2 __m256i read_masked(const Reader *reader, const uint8_t *at, Reading how)
{
    return _mm256_and_si256(read16(reader, at, how, true), reader->mask);
}

INLINE AVX2 void mix_byte_rows(int16_t *out, const Reader *reader, const uint8_t *a, const uint8_t *b,
                               const Column *column, int count, Reading how, bool has_fine)
{
    const int32_t *weights = column->weights;
    const ptrdiff_t ahead = column->ahead;
    const uint8_t *newest = (ahead < 0) == (b > a) ? a : b;
    const __m256i coarse = words(weights[0] >> 8 | (weights[1] & 0xff00));
    const __m256i fine = words((weights[0] & 0xff) | (weights[1] & 0xff) << 8);
    if (how == STEP_1 && count >= 32) {
        FOR_BLOCKS(i, count, 32) {
            prefetch(newest + i, ahead);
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
        prefetch(newest + i * reader->step, ahead);
        const __m256i above = read16(reader, a + i * reader->step, how, true);
        const __m256i below = read16(reader, b + i * reader->step, how, true);
        const __m256i pairs = _mm256_or_si256(above, _mm256_slli_epi16(below, 8));
        store32(out + i, in_order(mix_bytes(pairs, coarse, fine, has_fine), how));
    }
}

/* `wide` takes 32 adjacent bytes at a time. */
INLINE AVX2 void weigh_rows(int16_t *out, const Reader *reader, const uint8_t *row, ptrdiff_t stride,
                            const Column *column, int count, Reading how, bool bytes, bool wide)
{
    const int shift = bytes ? column->bits - 6 : column->bits, pair_count = (column->taps + 1) / 2;
    const __m256i start = _mm256_set1_epi32((1 << (shift - 1)) - (SAMPLE_CENTER << shift));
    /* With an odd count, the first row is paired with itself at no weight. */
    const int odd = column->taps % 2;
    int32_t pairs[MAX_VECTOR_TAPS / 2];
    for (int k = 0; k < pair_count; k++)
        pairs[k] = (k || !odd ? column->weights[2 * k - odd] & 0xffff : 0) +
                   column->weights[2 * k - odd + 1] * 65536;
    const int fresh_rows = column->fresh_rows;
    const ptrdiff_t soon =
        column->ahead + ((column->ahead < 0) == (stride < 0) ? (column->taps - fresh_rows) * stride : 0);
    const int vectors = wide ? 2 : 1;
    const __m256i zero = _mm256_setzero_si256();
    FOR_BLOCKS(i, count, 16 * vectors) {
        const uint8_t *a = row + i * reader->step, *b = odd ? a : a + stride;
        __m256i sums[4] = {start, start, start, start};
        for (int k = 0; k < fresh_rows; k++)
            prefetch(a, soon + k * stride);
        for (int k = 0;; a = b + stride, b = a + stride) {
            const __m256i weights = _mm256_set1_epi32(pairs[k]);
            const __m256i above = wide ? load32(a) : read16(reader, a, how, bytes);
            const __m256i below = wide ? load32(b) : read16(reader, b, how, bytes);
            for (int v = 0; v < vectors; v++) {
                const __m256i both =
                    v ? _mm256_unpackhi_epi8(above, below) : _mm256_unpacklo_epi8(above, below);
                const __m256i low =
                    wide ? _mm256_unpacklo_epi8(both, zero) : _mm256_unpacklo_epi16(above, below);
                const __m256i high =
                    wide ? _mm256_unpackhi_epi8(both, zero) : _mm256_unpackhi_epi16(above, below);
                sums[2 * v] = _mm256_add_epi32(sums[2 * v], _mm256_madd_epi16(low, weights));
                sums[2 * v + 1] = _mm256_add_epi32(sums[2 * v + 1], _mm256_madd_epi16(high, weights));
            }
            if (++k == pair_count)
                break;
        }
        for (int v = 0; v < vectors; v++) {
            const __m256i samples = _mm256_packs_epi32(_mm256_srai_epi32(sums[2 * v], shift),
                                                       _mm256_srai_epi32(sums[2 * v + 1], shift));
            store16(out + i + 8 * v, low_half(in_order(samples, how)));
            store16(out + i + 8 * (v + vectors), high_half(in_order(samples, how)));
        }
    }
}

INLINE AVX2 void down_as(int16_t *out, const Source *source, const Column *column, int from, int count,
                         Reading how, bool bytes)
{
    const ptrdiff_t stride = source->row_stride, step = how == STEP_1 ? 1 : how == STEP_2 ? 2 : source->step;
    const uint8_t *row = column->row + from * step;
    const int32_t *weights = column->weights;
    const ptrdiff_t ahead = column->ahead;
    const __m256i center = words(SAMPLE_CENTER);
    const int up = source->places[0].up;
    Reader reader;
    reader.mask = words((int)source->mask >> up);
    reader.left = up > 2;
    reader.shift = _mm_cvtsi32_si128(up > 2 ? up - 2 : 2 - up);
    reader.step = step;
    for (int i = 0; i < loads_of(how); i++) {
        reader.shuffles[i] = load_twice(source->shuffles[i]);
        reader.offsets[i] = i ? source->load_offsets[i] : 0;
    }
    if (column->taps == 1) {
        FOR_BLOCKS(i, count, 16) {
            prefetch(row + i * step, ahead);
            const __m256i codes = read16(&reader, row + i * step, how, bytes);
            store32(out + i,
                    in_order(_mm256_sub_epi16(bytes ? _mm256_slli_epi16(codes, 6) : codes, center), how));
        }
    } else if (column->taps > 2 || weights[0] < 0 || weights[1] < 0) {
        if (how == STEP_1 && count >= 32)
            weigh_rows(out, &reader, row, stride, column, count, how, bytes, true);
        else
            weigh_rows(out, &reader, row, stride, column, count, how, bytes, false);
    } else if (bytes && weights[0] % 256 == 0) {
        mix_byte_rows(out, &reader, row, row + stride, column, count, how, false);
    } else if (bytes) {
        mix_byte_rows(out, &reader, row, row + stride, column, count, how, true);
    } else if (up == 0 && source->mask % 16 == 0 && weights[0] % 4096 == 0) {
        /* Quarters of codes with four spare bits are exact, so multiplying can do the shift too. */
        const __m256i upper = words(weights[0]), lower = words(weights[1]);
        FOR_BLOCKS(i, count, 16) {
            prefetch(row + i * step, ahead);
            const __m256i above = _mm256_mulhi_epu16(read_masked(&reader, row + i * step, how), upper);
            const __m256i below =
                _mm256_mulhi_epu16(read_masked(&reader, row + stride + i * step, how), lower);
            store32(out + i, in_order(_mm256_add_epi16(_mm256_sub_epi16(above, center), below), how));
        }
    } else {
        const __m256i share = words(-2 * weights[1]);
        FOR_BLOCKS(i, count, 16) {
            prefetch(row + i * step, ahead);
            prefetch(row + stride + i * step, ahead);
            const __m256i above = read16(&reader, row + i * step, how, false);
            const __m256i below = read16(&reader, row + stride + i * step, how, false);
            const __m256i change = _mm256_mulhrs_epi16(_mm256_sub_epi16(above, below), share);
            store32(out + i, in_order(_mm256_add_epi16(_mm256_sub_epi16(above, center), change), how));
        }
    }
}

INLINE AVX2 void down_by(int16_t *out, const Source *source, const Column *column, int from, int count,
                         Reading how)
{
    if (source->bytes)
        down_as(out, source, column, from, count, how, true);
    else
        down_as(out, source, column, from, count, how, false);
}

static AVX2 void down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    if (source->step == 1)
        down_as(out, source, column, from, count, STEP_1, true);
    else if (source->step == 2)
        down_by(out, source, column, from, count, STEP_2);
    else if (source->step == 4)
        down_by(out, source, column, from, count, STEP_4);
    else if (source->loads == 2)
        down_by(out, source, column, from, count, TWO_LOADS);
    else
        down_by(out, source, column, from, count, FOUR_LOADS);
}

void yk_avx2_down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    down_dense(down, out, source, column, from, count);
}

#endif
