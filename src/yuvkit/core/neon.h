/* The operations of simd128.h in NEON. */
#include <arm_neon.h>

#define TARGET
#define TIER_NAME "neon"
typedef uint8x16_t Vector;
typedef float32x4_t Floats;

#define AS(type, x) vreinterpretq_##type##_u8(x)
#define FROM(type, x) vreinterpretq_u8_##type(x)
#define LANEWISE(operation, type, a, b) FROM(type, operation##_##type(AS(type, a), AS(type, b)))
#define vreinterpretq_u8_u8(x) (x)

#define load(at) vld1q_u8((const uint8_t *)(at))
#define load_eight(at) vcombine_u8(vld1_u8((const uint8_t *)(at)), vdup_n_u8(0))
#define store(at, x) vst1q_u8((uint8_t *)(at), x)
/* Arm processors notice a run of loads or stores, and prefetch or stream it by themselves. */
#define store_past_cache store
#define store_fence()
#define prefetch(at, ahead) ((void)(at), (void)(ahead))
#define longs(x) FROM(u32, vdupq_n_u32((uint32_t)(x)))
#define is_zero(x) (vmaxvq_u32(AS(u32, x)) == 0)

#define and_bits vandq_u8
#define or_bits vorrq_u8
#define xor_bits veorq_u8
#define shuffle vqtbl1q_u8
#define zip_low(bits, a, b) LANEWISE(vzip1q, u##bits, a, b)
#define zip_high(bits, a, b) LANEWISE(vzip2q, u##bits, a, b)

#define least_bytes vminq_u8
#define add(a, b) LANEWISE(vaddq, u16, a, b)
#define add_saturated(a, b) LANEWISE(vqaddq, s16, a, b)
#define subtract(a, b) LANEWISE(vsubq, u16, a, b)
#define multiply(a, b) LANEWISE(vmulq, u16, a, b)
#define scale(a, b) LANEWISE(vqrdmulhq, s16, a, b)
#define shift_up(x, bits) FROM(u16, vshlq_n_u16(AS(u16, x), bits))
#define shift_down(x, bits) FROM(u16, vshrq_n_u16(AS(u16, x), bits))
#define dropping(bits) words(-(bits))
#define drop(x, how) LANEWISE(vshlq, s16, x, how)
#define narrow_words(low, high) vqmovun_high_s16(vqmovun_s16(AS(s16, low)), AS(s16, high))

#define add_longs(a, b) LANEWISE(vaddq, u32, a, b)
#define add_neighbors(a, b) LANEWISE(vpaddq, u32, a, b)
#define narrow_longs(low, high, bits) \
    FROM(s16, vqshrn_high_n_s32(vqshrn_n_s32(AS(s32, low), bits), AS(s32, high), bits))

#define splat vdupq_n_f32
#define load_floats vld1q_f32
#define load_samples(at) vcvtq_f32_s32(vmovl_s16(vld1_s16(at)))
#define store_floats vst1q_f32
#define sum vaddq_f32
#define difference vsubq_f32
#define product vmulq_f32
#define quotient vdivq_f32
#define root vsqrtq_f32
#define least vminnmq_f32
#define greatest vmaxnmq_f32
#define to_ints(x) FROM(u32, vcvtq_u32_f32(x))
#define shift_longs_up(x, bits) FROM(u32, vshlq_n_u32(AS(u32, x), bits))

INLINE Vector weigh_pairs(Vector pairs, Vector weights)
{
    const int16x8_t a = AS(s16, pairs), b = AS(s16, weights);
    return FROM(s32, vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)));
}

INLINE uint16x8_t weigh_bytes(Vector pairs, Vector weights)
{
    return vpaddq_u16(vmull_u8(vget_low_u8(pairs), vget_low_u8(weights)), vmull_high_u8(pairs, weights));
}

/* Neither sum can overflow: the coarse weights add up to at most 64, and the fine ones to 256. */
INLINE Vector mix_bytes(Vector pairs, Vector coarse, Vector fine, bool has_fine)
{
    const uint16x8_t most = vsubq_u16(weigh_bytes(pairs, coarse), vdupq_n_u16(SAMPLE_CENTER));
    return FROM(u16, has_fine ? vrsraq_n_u16(most, weigh_bytes(pairs, fine), 8) : most);
}
