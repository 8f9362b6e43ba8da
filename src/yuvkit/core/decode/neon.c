/* The decoders' vectors on NEON. portable.c defines each operation. */
#include <string.h>

#include "decode.h"

#ifdef YK_NEON
#include <arm_neon.h>

#define TIER
#define MOSAIC_LOOPS yk_mosaic_simd128
#define UNPACK yk_unpack_simd128
enum { LANES = 8 };
typedef uint16x8_t Words;

#define all(value) vdupq_n_u16((uint16_t)(value))
#define add vaddq_u16
#define both vandq_u16
#define up(a, bits) vshlq_u16(a, vdupq_n_s16(bits))
#define down(a, bits) vshlq_u16(a, vdupq_n_s16((int16_t)-(bits)))
#define low_product vmulq_u16
#define least vminq_u16
#define less vqsubq_u16
#define load(at) vreinterpretq_u16_u8(vld1q_u8((const uint8_t *)(at)))
#define store(at, words) vst1q_u8((uint8_t *)(at), vreinterpretq_u8_u16(words))

INLINE Words high_product(Words a, Words b)
{
    const uint32x4_t low = vmull_u16(vget_low_u16(a), vget_low_u16(b)), high = vmull_high_u16(a, b);
    return vuzp2q_u16(vreinterpretq_u16_u32(low), vreinterpretq_u16_u32(high));
}

INLINE void load_pairs(const uint8_t *at, Words pair[2])
{
    const Words a = load(at), b = load(at + 16);
    pair[0] = vuzp1q_u16(a, b), pair[1] = vuzp2q_u16(a, b);
}

INLINE void store_pairs(uint8_t *at, Words even, Words odd)
{
    store(at, vzip1q_u16(even, odd));
    store(at + 16, vzip2q_u16(even, odd));
}

INLINE uint8x16_t alternating_bytes(const Words pair[2])
{
    return vreinterpretq_u8_u16(vsliq_n_u16(least(pair[0], all(255)), least(pair[1], all(255)), 8));
}

INLINE void store_pixels(uint8_t *at, const Words blue[2], const Words green[2], const Words red[2])
{
    const uint8x16x4_t pixels = {
        {alternating_bytes(blue), alternating_bytes(green), alternating_bytes(red), vdupq_n_u8(255)}};
    vst4q_u8(at, pixels);
}

typedef struct {
    uint8x16_t bytes;
    ptrdiff_t offset;
} Picker;

INLINE Picker picker(const Term *term, int at)
{
    return (Picker){vld1q_u8(term->bytes + 2 * at), term->offsets[at / 8]};
}

INLINE Words pick(const uint8_t *repeat, const Picker *from)
{
    return vreinterpretq_u16_u8(vqtbl1q_u8(vld1q_u8(repeat + from->offset), from->bytes));
}

#include "mosaic_loops.h"
#include "unpack_loops.h"
#endif
