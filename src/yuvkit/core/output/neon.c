/* The NEON tier. Its integer kernels are portable.c's, which compilers turn into NEON's interleaved loads. */
#include "output.h"

#ifdef YK_NEON
#include <arm_neon.h>

#define VECTOR
#define LANES 1
typedef float32x4_t Floats;
typedef uint32x4_t Words;

#define same_floats vdupq_n_f32
#define same_words vdupq_n_u32
#define load_floats vld1q_f32
#define store_floats vst1q_f32
#define put_floats(at, values, stream) ((void)(stream), vst1q_f32(at, values))
#define add vaddq_f32
#define add_pairs vpaddq_f32
#define multiply vmulq_f32
#define and_words vandq_u32
#define or_words vorrq_u32
#define as_floats vreinterpretq_f32_u32
#define to_floats vcvtq_f32_u32
#define to_words vcvtq_u32_f32
#define clip(value, low, high) vminnmq_f32(vmaxnmq_f32(value, low), high)
#define shift_left(words, bits) vshlq_u32(words, vdupq_n_s32(bits))
#define load_words(at) vreinterpretq_u32_u8(vld1q_u8((const uint8_t *)(at)))
#define load_each(at) load_words((at)[0])
#define store_lanes(at, apart, words) vst1q_u8(at, vreinterpretq_u8_u32(words))
#define store_halves(at, values) vst1_u16(at, vreinterpret_u16_f16(vcvt_f16_f32(values)))
#define shuffle(words, order) \
    vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(words), vreinterpretq_u8_u32(order)))
#define prefetch_far(at, ahead) ((void)(ahead))

#include "vector_floats.h"

const OutputKernels yk_output_neon = {
    down,           across,    both,          mix,      pack,           to_half,     yk_emit,       yk_finish,
    yk_weigh_bytes, yk_narrow, yk_interleave, yk_split, yk_scale_bytes, yk_rgb_luma, yk_rgb_chroma,
};
#endif
