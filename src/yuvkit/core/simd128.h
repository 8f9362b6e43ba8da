/* The tier of 128-bit vectors: SSE4.1 on x86, and NEON on Arm.
 *
 * Its loops are written once, in the operations that sse41.h and neon.h define. Those work on eight words
 * unless their names say otherwise. The less plain ones are:
 *
 *     scale          `scaled`, of kernels.h
 *     shuffle        picks bytes; the index ZERO gives zero
 *     drop           a signed shift down, by `dropping(bits)`
 *     narrow_words   two vectors of words as one of bytes, clipped to 0..255; narrow_longs shifts down first
 *     weigh_pairs    the sum of each two neighbouring products, as four longs
 *     add_neighbors  the sum of each two neighbouring longs, of two vectors
 *     mix_bytes      a sample from each pair of bytes, whose weights are 256 * coarse + fine
 */
#ifndef YUVKIT_SIMD128_H
#define YUVKIT_SIMD128_H

#include "kernels.h"

#ifdef YK_SIMD128
#ifdef YK_NEON
#include "neon.h"
#else
#include "sse41.h"
#endif

enum { ZERO = 0x80 };

Down yk_simd128_down;
Across yk_simd128_across;
AcrossBytes yk_simd128_across_bytes;
Shade yk_simd128_shade;
ShadeDoubled yk_simd128_shade_doubled;
ShadeRepeated yk_simd128_shade_repeated;

INLINE TARGET Vector word_pairs(int low, int high)
{
    return longs((uint32_t)(uint16_t)low | (uint32_t)high << 16);
}

INLINE TARGET Vector words(int value)
{
    return word_pairs(value, value);
}

INLINE TARGET Vector all_bytes(int value)
{
    return longs((uint32_t)value * 0x01010101u);
}

/* From bytes in the bottom of each word. */
INLINE TARGET Vector bytes_to_samples(Vector codes)
{
    return subtract(shift_up(codes, 6), words(SAMPLE_CENTER));
}

/* `own` moved towards `other`. The share is negative and in GAIN_BITS, so that a whole one fits. */
INLINE TARGET Vector lean(Vector own, Vector other, Vector share)
{
    return add(own, scale(subtract(own, other), share));
}

INLINE TARGET Vector level(Vector samples, Vector gain, Vector bias)
{
    return add_saturated(scale(samples, gain), bias);
}

INLINE TARGET Vector to_alpha(Vector low, Vector high, const Matrix *matrix)
{
    const Vector gain = words(matrix->alpha_gain), bias = words(matrix->alpha_bias),
                 how = dropping(LEVEL_BITS);
    const Vector bytes = narrow_words(drop(level(low, gain, bias), how), drop(level(high, gain, bias), how));
    return least_bytes(bytes, all_bytes(matrix->opacity));
}

INLINE TARGET void put_vectors(uint8_t *at, const Vector *vectors, int count, bool stream)
{
    if (stream && (uintptr_t)at % 16 == 0) {
        for (int k = 0; k < count; k++)
            store_past_cache(at + 16 * k, vectors[k]);
    } else {
        for (int k = 0; k < count; k++)
            store(at + 16 * k, vectors[k]);
    }
}

/* Sixteen pixels of four bytes, of which the output may take three. */
INLINE TARGET void put_pixels(Output out, ptrdiff_t i, const Vector pixels[4])
{
    static const uint8_t WITHOUT_ALPHA[] = {ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO,
                                            ZERO, ZERO, ZERO, 0,    1,    2,    4,    5,    6,
                                            8,    9,    10,   12,   13,   14,   ZERO, ZERO, ZERO,
                                            ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO};
    if (out.bytes == 4) {
        put_vectors(out.pixels + 4 * i, pixels, 4, out.stream);
        return;
    }
    Vector packed[3];
    for (int k = 0; k < 3; k++)
        packed[k] = or_bits(shuffle(pixels[k], load(WITHOUT_ALPHA + 12 + 4 * k)),
                            shuffle(pixels[k + 1], load(WITHOUT_ALPHA + 4 * k)));
    put_vectors(out.pixels + 3 * i, packed, 3, out.stream);
}

/* The same from sixteen bytes of each channel. */
INLINE TARGET void put_channels(Output out, ptrdiff_t i, const Vector channels[3], Vector alpha)
{
#ifdef YK_NEON
    if (out.bytes == 4)
        vst4q_u8(out.pixels + 4 * i, (uint8x16x4_t){{channels[0], channels[1], channels[2], alpha}});
    else
        vst3q_u8(out.pixels + 3 * i, (uint8x16x3_t){{channels[0], channels[1], channels[2]}});
#else
    const Vector a = zip_low(8, channels[0], channels[1]), b = zip_low(8, channels[2], alpha);
    const Vector c = zip_high(8, channels[0], channels[1]), d = zip_high(8, channels[2], alpha);
    const Vector pixels[4] = {zip_low(16, a, b), zip_high(16, a, b), zip_low(16, c, d), zip_high(16, c, d)};
    put_pixels(out, i, pixels);
#endif
}

INLINE Output with_bytes(Output out, int bytes)
{
    out.bytes = bytes;
    return out;
}

#endif
#endif
