/* 128-bit vectors: moving and blending finished pixels, and the tier's table. */
#include "simd128.h"

#include <string.h>

#ifdef YK_SIMD128

INLINE TARGET Vector four_of(const uint8_t color[4])
{
    uint32_t pixel;
    memcpy(&pixel, color, sizeof pixel);
    return longs(pixel);
}

static TARGET void swizzle(Output out, const uint8_t *in, int step, const int picks[4], int count)
{
    /* The last four of sixteen pixels are loaded early, so that the load ends where they do. */
    const int early = 16 - 4 * step;
    uint8_t orders[2][16];
    if (count < 16) {
        yk_portable.swizzle(out, in, step, picks, count);
        return;
    }
    for (int i = 0; i < 32; i++)
        orders[i / 16][i % 16] =
            (uint8_t)(picks[i % 4] < 0 ? ZERO : i % 16 / 4 * step + picks[i % 4] + i / 16 * early);
    const Vector order = load(orders[0]), last_order = load(orders[1]);
    const Vector opaque = longs(picks[ALPHA] < 0 ? 0xff000000u : 0);
    FOR_BLOCKS(i, count, 16) {
        Vector pixels[4];
        for (int k = 0; k < 4; k++) {
            const Vector stored = load(in + (i + 4 * k) * step - (k == 3) * early);
            pixels[k] = or_bits(shuffle(stored, k == 3 ? last_order : order), opaque);
        }
        put_pixels(out, i, pixels);
    }
}

static TARGET void fill(Output out, const uint8_t color[4], int count)
{
    const Vector four = four_of(color), pixels[4] = {four, four, four, four};
    if (count < 16) {
        yk_portable.fill(out, color, count);
        return;
    }
    FOR_BLOCKS(i, count, 16)
        put_pixels(out, i, pixels);
}

/* Each word of `over` is from 0 to 255. */
INLINE TARGET Vector mixed(Vector above, Vector below, Vector over)
{
    const Vector total =
        add(add(multiply(above, over), multiply(below, xor_bits(over, words(255)))), words(128));
    return shift_down(add(total, shift_down(total, 8)), 8); /* a division by 255, to the nearest */
}

/* `alphas` has a pixel's alpha in each of its first three bytes, and zero in the last, which so stays. */
INLINE TARGET void blend_four(uint8_t *at, Vector above, Vector alphas)
{
    const Vector below = load(at), zero = longs(0);
    const Vector low = mixed(zip_low(8, above, zero), zip_low(8, below, zero), zip_low(8, alphas, zero));
    const Vector high = mixed(zip_high(8, above, zero), zip_high(8, below, zero), zip_high(8, alphas, zero));
    store(at, narrow_words(low, high));
}

static TARGET void blend(Output out, const uint8_t *in, int count)
{
    static const uint8_t ALPHAS[16] = {3, 3, 3, ZERO, 7, 7, 7, ZERO, 11, 11, 11, ZERO, 15, 15, 15, ZERO};
    int i = 0;
    for (; out.bytes == 4 && i + 4 <= count; i += 4) {
        const Vector above = load(in + 4 * i), alphas = shuffle(above, load(ALPHAS));
        if (!is_zero(alphas))
            blend_four(out.pixels + 4 * i, above, alphas);
    }
    if (i < count)
        yk_portable.blend(skip(out, i), in + 4 * i, count - i);
}

static TARGET void blend_mask(Output out, const uint8_t *mask, const uint8_t color[4], const Matrix *matrix,
                              int count)
{
    static const uint8_t SPREAD[16] = {0, 0, 0, ZERO, 1, 1, 1, ZERO, 2, 2, 2, ZERO, 3, 3, 3, ZERO};
    const Matrix m = *matrix;
    const Vector above = four_of(color);
    int i = 0;
    for (; out.bytes == 4 && i + 8 <= count; i += 8) {
        const Vector samples = bytes_to_samples(zip_low(8, load_eight(mask + i), longs(0)));
        const Vector alphas = to_alpha(samples, samples, &m);
        for (int k = 0; k < 2 && !is_zero(alphas); k++)
            blend_four(skip(out, i + 4 * k).pixels, above,
                       shuffle(alphas, add(load(SPREAD), all_bytes(4 * k))));
    }
    if (i < count)
        yk_portable.blend_mask(skip(out, i), mask + i, color, matrix, count - i);
}

static TARGET void reverse(uint8_t *out, const uint8_t *in, int count)
{
    static const uint8_t BACKWARDS[16] = {12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3};
    if (count < 4) {
        yk_portable.reverse(out, in, count);
        return;
    }
    FOR_BLOCKS(i, count, 4)
        store(out + 4 * i, shuffle(load(in + 4 * (count - 4 - i)), load(BACKWARDS)));
}

static TARGET void transpose(Output out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                             int columns, int rows)
{
    if (columns < 4 || rows < 16) {
        yk_portable.transpose(out, out_stride, in, in_stride, columns, rows);
        return;
    }
    FOR_BLOCKS(x, columns, 4) {
        FOR_BLOCKS(y, rows, 16) {
            Vector pixels[4][4];
            for (int k = 0; k < 4; k++) {
                const uint8_t *at = in + (y + 4 * k) * in_stride + 4 * x;
                const Vector a = load(at), b = load(at + in_stride);
                const Vector c = load(at + 2 * in_stride), d = load(at + 3 * in_stride);
                pixels[0][k] = zip_low(64, zip_low(32, a, b), zip_low(32, c, d));
                pixels[1][k] = zip_high(64, zip_low(32, a, b), zip_low(32, c, d));
                pixels[2][k] = zip_low(64, zip_high(32, a, b), zip_high(32, c, d));
                pixels[3][k] = zip_high(64, zip_high(32, a, b), zip_high(32, c, d));
            }
            for (int j = 0; j < 4; j++)
                put_pixels(skip_rows(out, (int)x + j, out_stride), y, pixels[j]);
        }
    }
}

static TARGET void fence(void)
{
    store_fence();
}

enum { LANES = 4 };
typedef Vector Ints;
#define store_ints store

INLINE TARGET Ints to_pixels(Ints first, Ints green, Ints last)
{
    return or_bits(or_bits(first, shift_longs_up(green, 8)),
                   or_bits(shift_longs_up(last, 16), longs(0xff000000u)));
}

#include "stage_loops.h"

const Kernels yk_simd128 = {
    .name = TIER_NAME,
    .vector_bits = 128,
    .down = yk_simd128_down,
    .across = yk_simd128_across,
    .shade = yk_simd128_shade,
    .shade_doubled = yk_simd128_shade_doubled,
    .across_bytes = yk_simd128_across_bytes,
    .shade_repeated = yk_simd128_shade_repeated,
    .widen_line = widen_line,
    .widen_words = widen_words,
    .run_stages = run_stages,
    .swizzle = swizzle,
    .fill = fill,
    .blend = blend,
    .blend_mask = blend_mask,
    .reverse = reverse,
    .transpose = transpose,
    .fence = fence,
};

#endif
