/* AVX2: moving and blending finished pixels, and the tier's table. */
#include <string.h>

#include "avx2.h"

#ifdef YK_AVX2

/* Sixteen pixels, four to a vector; with three bytes a pixel, each vector ends in four zeros. */
INLINE AVX2 void put_sixteen(uint8_t *at, const __m128i p[4], int bytes, bool stream)
{
    if (bytes == 4) {
        for (int i = 0; i < 4; i++)
            put16(at + 16 * i, p[i], stream);
    } else {
        put16(at, _mm_or_si128(p[0], _mm_slli_si128(p[1], 12)), stream);
        put16(at + 16, _mm_or_si128(_mm_srli_si128(p[1], 4), _mm_slli_si128(p[2], 8)), stream);
        put16(at + 32, _mm_or_si128(_mm_srli_si128(p[2], 8), _mm_slli_si128(p[3], 4)), stream);
    }
}

INLINE AVX2 __m128i without_alpha(__m128i pixels)
{
    return _mm_shuffle_epi8(pixels, _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1));
}

INLINE AVX2 __m128i four_of(const uint8_t pixel[4])
{
    int32_t value;
    memcpy(&value, pixel, sizeof value);
    return _mm_set1_epi32(value);
}

INLINE AVX2 void swizzle_as(Output out, const uint8_t *in, int step, const int picks[4], int count, int bytes)
{
    const uint8_t order[4] = {(uint8_t)picks[0], (uint8_t)picks[1], (uint8_t)picks[2], (uint8_t)picks[ALPHA]};
    const __m128i starts = _mm_mullo_epi32(_mm_setr_epi32(0, 1, 2, 3), _mm_set1_epi32(0x01010101 * step));
    const __m128i opaque = _mm_set1_epi32(bytes == 4 && picks[ALPHA] < 0 ? -0x1000000 : 0);
    /* The last load ends with the last pixel, so with a step of 3 it starts early. */
    const int early = 16 - 4 * step;
    __m128i shuffle = _mm_add_epi8(four_of(order), starts);
    __m128i last_shuffle = _mm_add_epi8(shuffle, _mm_set1_epi8((char)early));
    if (bytes == 3) {
        const __m128i zeros = _mm_setr_epi32(0, 0, 0, -1);
        shuffle = _mm_or_si128(without_alpha(shuffle), zeros);
        last_shuffle = _mm_or_si128(without_alpha(last_shuffle), zeros);
    }
    FOR_BLOCKS(i, count, 16) {
        uint8_t *at = out.pixels + i * bytes;
        __m128i pixels[4];
        for (int k = 0; k < 4; k++) {
            const __m128i some = load16(in + (i + 4 * k) * step - (k == 3 ? early : 0));
            pixels[k] = _mm_or_si128(_mm_shuffle_epi8(some, k == 3 ? last_shuffle : shuffle), opaque);
        }
        put_sixteen(at, pixels, bytes, can_stream(out, at));
    }
}

AVX2 void yk_avx2_swizzle(Output out, const uint8_t *in, int step, const int picks[4], int count)
{
    if (count < 16)
        yk_portable.swizzle(out, in, step, picks, count);
    else if (out.bytes == 4)
        swizzle_as(out, in, step, picks, count, 4);
    else
        swizzle_as(out, in, step, picks, count, 3);
}

AVX2 void yk_avx2_fill(Output out, const uint8_t color[4], int count)
{
    if (count < 16) {
        yk_portable.fill(out, color, count);
        return;
    }
    const __m128i four = out.bytes == 4 ? four_of(color) : without_alpha(four_of(color));
    const __m128i pixels[4] = {four, four, four, four};
    FOR_BLOCKS(i, count, 16) {
        uint8_t *at = out.pixels + i * out.bytes;
        put_sixteen(at, pixels, out.bytes, can_stream(out, at));
    }
}

/* Eight pixels. `alphas` has each one's alpha in the top byte of its four. */
INLINE AVX2 void blend_eight(uint8_t *at, __m256i colors, __m256i alphas)
{
    const __m256i sign = _mm256_set1_epi8(-128);
    const __m256i spread =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(3, 3, 3, -1, 7, 7, 7, -1, 11, 11, 11, -1, 15, 15, 15, -1));
    const __m256i over = _mm256_shuffle_epi8(alphas, spread), under = _mm256_xor_si256(over, words(-1));
    const __m256i above = _mm256_xor_si256(colors, sign), below = _mm256_xor_si256(load32(at), sign);
    /* Making the bytes signed took 128 * 255 from each sum, and rounding wants 128 more: 0x8000 in all. */
    __m256i sums[2] = {
        _mm256_maddubs_epi16(_mm256_unpacklo_epi8(over, under), _mm256_unpacklo_epi8(above, below)),
        _mm256_maddubs_epi16(_mm256_unpackhi_epi8(over, under), _mm256_unpackhi_epi8(above, below)),
    };
    for (int k = 0; k < 2; k++)
        sums[k] = _mm256_mulhi_epu16(_mm256_xor_si256(sums[k], words(-0x8000)), words(257));
    store32(at, _mm256_packus_epi16(sums[0], sums[1]));
}

AVX2 void yk_avx2_blend(Output out, const uint8_t *in, int count)
{
    int i = 0;
    for (; out.bytes == 4 && i + 8 <= count; i += 8) {
        const __m256i colors = load32(in + 4 * i);
        blend_eight(out.pixels + 4 * i, colors, colors);
    }
    if (i < count)
        yk_portable.blend(skip(out, i), in + 4 * i, count - i);
}

AVX2 void yk_avx2_blend_mask(Output out, const uint8_t *mask, const uint8_t color[4], const Matrix *matrix,
                             int count)
{
    const __m256i colors = _mm256_broadcastsi128_si256(four_of(color));
    const __m256i gain = words(matrix->alpha_gain), bias = words(matrix->alpha_bias);
    const __m256i opacity = words(matrix->opacity);
    const bool zero_is_clear =
        to_byte(scaled(-SAMPLE_CENTER, matrix->alpha_gain) + matrix->alpha_bias, LEVEL_BITS) == 0;
    int i = 0;
    for (; out.bytes == 4 && i + 8 <= count; i += 8) {
        uint64_t eight;
        memcpy(&eight, mask + i, sizeof eight);
        if (!eight && zero_is_clear)
            continue;
        const __m256i codes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)eight));
        const __m256i samples = _mm256_sub_epi16(_mm256_slli_epi16(codes, 6), words(SAMPLE_CENTER));
        __m256i alphas =
            _mm256_srai_epi16(_mm256_adds_epi16(_mm256_mulhrs_epi16(samples, gain), bias), LEVEL_BITS);
        alphas = _mm256_max_epi16(_mm256_min_epi16(alphas, opacity), _mm256_setzero_si256());
        blend_eight(out.pixels + 4 * (ptrdiff_t)i, colors, _mm256_slli_epi32(alphas, 24));
    }
    if (i < count)
        yk_portable.blend_mask(skip(out, i), mask + i, color, matrix, count - i);
}

AVX2 void yk_avx2_reverse(uint8_t *out, const uint8_t *in, int count)
{
    if (count < 4) {
        yk_portable.reverse(out, in, count);
        return;
    }
    FOR_BLOCKS(i, count, 4)
        store16(out + 4 * i, _mm_shuffle_epi32(load16(in + 4 * (count - 4 - i)), _MM_SHUFFLE(0, 1, 2, 3)));
}

INLINE AVX2 void transpose_as(Output out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                              int columns, int rows, int bytes)
{
    const bool may_stream = out.stream && out_stride % 16 == 0;
    FOR_BLOCKS(x, columns, 4) {
        FOR_BLOCKS(y, rows, 16) {
            __m128i pixels[4][4];
            for (int k = 0; k < 4; k++) {
                const uint8_t *at = in + (y + 4 * k) * in_stride + 4 * x;
                const __m128i a = load16(at), b = load16(at + in_stride);
                const __m128i c = load16(at + 2 * in_stride), d = load16(at + 3 * in_stride);
                const __m128i top[2] = {_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)};
                const __m128i bottom[2] = {_mm_unpacklo_epi32(c, d), _mm_unpackhi_epi32(c, d)};
                for (int j = 0; j < 2; j++) {
                    pixels[2 * j][k] = _mm_unpacklo_epi64(top[j], bottom[j]);
                    pixels[2 * j + 1][k] = _mm_unpackhi_epi64(top[j], bottom[j]);
                }
            }
            for (int j = 0; j < 4; j++) {
                uint8_t *at = out.pixels + (x + j) * out_stride + y * bytes;
                for (int k = 0; bytes == 3 && k < 4; k++)
                    pixels[j][k] = without_alpha(pixels[j][k]);
                const bool stream = may_stream && (uintptr_t)at % 16 == 0;
                if (!stream) /* no hardware prefetcher follows a walk down the image */
                    prefetch(at + 16 * bytes - 1, 8 * out_stride);
                put_sixteen(at, pixels[j], bytes, stream);
            }
        }
    }
}

typedef uint8_t TurnedLine[4 * TILE_HEIGHT];

INLINE AVX2 void turn_eight(TurnedLine lines[8], const uint8_t *in, ptrdiff_t in_stride, int rows)
{
    FOR_BLOCKS(y, rows, 8) {
        for (int side = 0; side < 2; side++) {
            const uint8_t *at = in + y * in_stride + 16 * side;
            __m256i r[4];
            for (int k = 0; k < 4; k++)
                r[k] = load_halves(at + k * in_stride, at + (k + 4) * in_stride);
            const __m256i top[2] = {_mm256_unpacklo_epi32(r[0], r[1]), _mm256_unpackhi_epi32(r[0], r[1])};
            const __m256i bottom[2] = {_mm256_unpacklo_epi32(r[2], r[3]), _mm256_unpackhi_epi32(r[2], r[3])};
            for (int j = 0; j < 2; j++) {
                store32(lines[4 * side + 2 * j] + 4 * y, _mm256_unpacklo_epi64(top[j], bottom[j]));
                store32(lines[4 * side + 2 * j + 1] + 4 * y, _mm256_unpackhi_epi64(top[j], bottom[j]));
            }
        }
    }
}

/* Streams the whole cache lines of a short run. Streaming a part of one costs more than reading it. */
INLINE AVX2 void stream_run(uint8_t *out, const uint8_t *in, int bytes)
{
    const int head = MIN(bytes, (int)(-(uintptr_t)out % 64)), tail = head + (bytes - head) / 64 * 64;
    for (int i = 0; i < head; i += 16)
        store16(out + i, load16(in + i));
    for (int i = head; i < tail; i += 64) {
        _mm256_stream_si256((__m256i *)(out + i), load32(in + i));
        _mm256_stream_si256((__m256i *)(out + i + 32), load32(in + i + 32));
    }
    for (int i = tail; i < bytes; i += 16)
        store16(out + i, load16(in + i));
}

static AVX2 void transpose_streaming(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in,
                                     ptrdiff_t in_stride, int columns, int rows)
{
    _Alignas(32) TurnedLine lines[8];
    FOR_BLOCKS(x, columns, 8) {
        turn_eight(lines, in + 4 * x, in_stride, rows);
        for (int j = 0; j < 8; j++) {
            uint8_t *at = out + (x + j) * out_stride;
            if ((uintptr_t)(at + 4 * rows) % 64)
                prefetch(at + 4 * rows, 16 * out_stride);
            stream_run(at, lines[j], 4 * rows);
        }
    }
}

AVX2 void yk_avx2_transpose(Output out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                            int columns, int rows)
{
    if (columns < 4 || rows < 16)
        yk_portable.transpose(out, out_stride, in, in_stride, columns, rows);
    else if (out.bytes == 4 && can_stream(out, out.pixels) && out_stride % 16 == 0 && columns >= 8 &&
             rows % 4 == 0)
        transpose_streaming(out.pixels, out_stride, in, in_stride, columns, rows);
    else if (out.bytes == 4)
        transpose_as(out, out_stride, in, in_stride, columns, rows, 4);
    else
        transpose_as(out, out_stride, in, in_stride, columns, rows, 3);
}

void yk_avx2_fence(void)
{
    _mm_sfence();
}

#define TARGET AVX2
enum { LANES = 8 };
typedef __m256 Floats;
typedef __m256i Ints;

#define splat _mm256_set1_ps
#define load_floats _mm256_loadu_ps
#define load_samples(at) _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(load16(at)))
#define store_floats _mm256_storeu_ps
#define store_ints store32
#define sum _mm256_add_ps
#define difference _mm256_sub_ps
#define product _mm256_mul_ps
#define quotient _mm256_div_ps
#define root _mm256_sqrt_ps
#define least _mm256_min_ps
#define greatest _mm256_max_ps
#define to_ints _mm256_cvttps_epi32

INLINE AVX2 Ints to_pixels(Ints first, Ints green, Ints last)
{
    return _mm256_or_si256(_mm256_or_si256(first, _mm256_slli_epi32(green, 8)),
                           _mm256_or_si256(_mm256_slli_epi32(last, 16), _mm256_set1_epi32(-0x1000000)));
}

#include "stage_loops.h"

const Kernels yk_avx2 = {
    .name = "avx2",
    .vector_bits = 256,
    .down = yk_avx2_down,
    .across = yk_avx2_across,
    .shade = yk_avx2_shade,
    .shade_doubled = yk_avx2_shade_doubled,
    .across_bytes = yk_avx2_across_bytes,
    .shade_repeated = yk_avx2_shade_repeated,
    .widen_line = widen_line,
    .widen_words = widen_words,
    .run_stages = run_stages,
    .swizzle = yk_avx2_swizzle,
    .fill = yk_avx2_fill,
    .blend = yk_avx2_blend,
    .blend_mask = yk_avx2_blend_mask,
    .reverse = yk_avx2_reverse,
    .transpose = yk_avx2_transpose,
    .fence = yk_avx2_fence,
};

#endif
