/* What the NEON tier's files share. `vqrdmulhq_s16` is `scaled`. */
#ifndef YUVKIT_NEON_H
#define YUVKIT_NEON_H

#include "kernels.h"

#ifdef YK_NEON
#include <arm_neon.h>

Down yk_neon_down;
Across yk_neon_across;
AcrossBytes yk_neon_across_bytes;
Shade yk_neon_shade;
ShadeDoubled yk_neon_shade_doubled;

INLINE int16x8_t words(int value)
{
    return vdupq_n_s16((int16_t)value);
}

/* From codes in the top of each word. */
INLINE int16x8_t to_samples(uint16x8_t codes)
{
    return vsubq_s16(vreinterpretq_s16_u16(vshrq_n_u16(codes, 2)), words(SAMPLE_CENTER));
}

INLINE int16x8_t bytes_to_samples(uint8x8_t codes)
{
    return vsubq_s16(vreinterpretq_s16_u16(vshll_n_u8(codes, 6)), words(SAMPLE_CENTER));
}

/* `own` moved towards `other`. The share is negative and in GAIN_BITS, so that a whole one fits. */
INLINE int16x8_t lean(int16x8_t own, int16x8_t other, int16x8_t share)
{
    return vaddq_s16(own, vqrdmulhq_s16(vsubq_s16(own, other), share));
}

INLINE uint8x8_t to_bytes(int16x8_t levels, int bits)
{
    return vqmovun_s16(vshlq_s16(levels, words(-bits)));
}

INLINE int16x8_t level(int16x8_t samples, int32_t gain, int32_t bias)
{
    return vqaddq_s16(vqrdmulhq_s16(samples, words(gain)), words(bias));
}

INLINE uint8x8_t to_alpha(int16x8_t samples, const Matrix *matrix)
{
    return vmin_u8(to_bytes(level(samples, matrix->alpha_gain, matrix->alpha_bias), LEVEL_BITS),
                   vdup_n_u8((uint8_t)matrix->opacity));
}

INLINE void put_sixteen(Output out, ptrdiff_t i, uint8x16x4_t pixels)
{
    if (out.bytes == 4) {
        vst4q_u8(out.pixels + 4 * i, pixels);
    } else {
        uint8x16x3_t colors;
        for (int c = 0; c < 3; c++)
            colors.val[c] = pixels.val[c];
        vst3q_u8(out.pixels + 3 * i, colors);
    }
}

#endif
#endif
