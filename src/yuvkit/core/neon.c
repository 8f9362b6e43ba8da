/* NEON: moving and blending finished pixels, and the tier's table. */
#include "neon.h"

#ifdef YK_NEON

static void swizzle(Output out, const uint8_t *in, int step, const int picks[4], int count)
{
    uint8_t order[4][16];
    if (count < 16) {
        yk_portable.swizzle(out, in, step, picks, count);
        return;
    }
    for (int c = 0; c < 4; c++)
        for (int i = 0; i < 16; i++)
            order[c][i] = (uint8_t)(picks[c] < 0 ? 255 : i * step + picks[c]);
    const uint8x16_t opaque = vdupq_n_u8(255);
    FOR_BLOCKS(i, count, 16) {
        uint8x16x4_t stored, pixels;
        for (int k = 0; k < 4; k++)
            stored.val[k] = k < step ? vld1q_u8(in + i * step + 16 * k) : opaque;
        for (int c = 0; c < 4; c++)
            pixels.val[c] = vqtbx4q_u8(opaque, stored, vld1q_u8(order[c]));
        put_sixteen(out, i, pixels);
    }
}

static void fill(Output out, const uint8_t color[4], int count)
{
    const uint8x16x4_t pixels = vld4q_dup_u8(color);
    if (count < 16) {
        yk_portable.fill(out, color, count);
        return;
    }
    FOR_BLOCKS(i, count, 16)
        put_sixteen(out, i, pixels);
}

INLINE void blend_eight(uint8_t *at, uint8x8x4_t above)
{
    const uint8x8_t over = above.val[ALPHA], under = vmvn_u8(over);
    uint8x8x4_t below = vld4_u8(at);
    for (int c = 0; c < 3; c++) {
        const uint16x8_t sum = vmlal_u8(vmull_u8(above.val[c], over), below.val[c], under);
        below.val[c] = vraddhn_u16(sum, vrshrq_n_u16(sum, 8)); /* sum / 255, to the nearest */
    }
    vst4_u8(at, below);
}

static void blend(Output out, const uint8_t *in, int count)
{
    int i = 0;
    for (; out.bytes == 4 && i + 8 <= count; i += 8)
        blend_eight(out.pixels + 4 * i, vld4_u8(in + 4 * i));
    if (i < count)
        yk_portable.blend(skip(out, i), in + 4 * i, count - i);
}

static void blend_mask(Output out, const uint8_t *mask, const uint8_t color[4], const Matrix *matrix,
                       int count)
{
    const Matrix m = *matrix;
    uint8x8x4_t above = vld4_dup_u8(color);
    int i = 0;
    for (; out.bytes == 4 && i + 8 <= count; i += 8) {
        above.val[ALPHA] = to_alpha(bytes_to_samples(vld1_u8(mask + i)), &m);
        if (vget_lane_u64(vreinterpret_u64_u8(above.val[ALPHA]), 0))
            blend_eight(out.pixels + 4 * (ptrdiff_t)i, above);
    }
    if (i < count)
        yk_portable.blend_mask(skip(out, i), mask + i, color, matrix, count - i);
}

INLINE uint32x4_t four_pixels(const uint8_t *at)
{
    return vreinterpretq_u32_u8(vld1q_u8(at));
}

static void reverse(uint8_t *out, const uint8_t *in, int count)
{
    if (count < 4) {
        yk_portable.reverse(out, in, count);
        return;
    }
    FOR_BLOCKS(i, count, 4) {
        const uint32x4_t swapped = vrev64q_u32(four_pixels(in + 4 * (count - 4 - i)));
        vst1q_u8(out + 4 * i, vreinterpretq_u8_u32(vextq_u32(swapped, swapped, 2)));
    }
}

static void transpose(Output out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int columns,
                      int rows)
{
    static const uint8_t WITHOUT_ALPHA[48] = {0,  1,  2,  4,  5,  6,  8,  9,  10, 12, 13, 14, 16, 17, 18, 20,
                                              21, 22, 24, 25, 26, 28, 29, 30, 32, 33, 34, 36, 37, 38, 40, 41,
                                              42, 44, 45, 46, 48, 49, 50, 52, 53, 54, 56, 57, 58, 60, 61, 62};
    if (columns < 4 || rows < 16) {
        yk_portable.transpose(out, out_stride, in, in_stride, columns, rows);
        return;
    }
    FOR_BLOCKS(x, columns, 4) {
        FOR_BLOCKS(y, rows, 16) {
            uint8x16x4_t pixels[4];
            for (int k = 0; k < 4; k++) {
                const uint8_t *at = in + (y + 4 * k) * in_stride + 4 * x;
                const uint32x4x2_t ac = vzipq_u32(four_pixels(at), four_pixels(at + 2 * in_stride));
                const uint32x4x2_t bd =
                    vzipq_u32(four_pixels(at + in_stride), four_pixels(at + 3 * in_stride));
                for (int j = 0; j < 2; j++) {
                    pixels[2 * j].val[k] = vreinterpretq_u8_u32(vzip1q_u32(ac.val[j], bd.val[j]));
                    pixels[2 * j + 1].val[k] = vreinterpretq_u8_u32(vzip2q_u32(ac.val[j], bd.val[j]));
                }
            }
            for (int j = 0; j < 4; j++) {
                uint8_t *at = out.pixels + (x + j) * out_stride + y * out.bytes;
                for (int k = 0; out.bytes == 4 && k < 4; k++)
                    vst1q_u8(at + 16 * k, pixels[j].val[k]);
                for (int k = 0; out.bytes == 3 && k < 3; k++)
                    vst1q_u8(at + 16 * k, vqtbl4q_u8(pixels[j], vld1q_u8(WITHOUT_ALPHA + 16 * k)));
            }
        }
    }
}

/* Arm processors notice a run of stores, and stream it by themselves. */
static void fence(void) {}

#define TARGET
enum { LANES = 4 };
typedef float32x4_t Floats;
typedef uint32x4_t Ints;

#define splat vdupq_n_f32
#define load_floats vld1q_f32
#define load_samples(at) vcvtq_f32_s32(vmovl_s16(vld1_s16(at)))
#define store_floats vst1q_f32
#define store_ints vst1q_u32
#define sum vaddq_f32
#define difference vsubq_f32
#define product vmulq_f32
#define quotient vdivq_f32
#define root vsqrtq_f32
#define least vminnmq_f32
#define greatest vmaxnmq_f32
#define to_ints vcvtq_u32_f32

INLINE Ints to_pixels(Ints first, Ints green, Ints last)
{
    return vorrq_u32(vsliq_n_u32(vsliq_n_u32(first, green, 8), last, 16), vdupq_n_u32(0xff000000u));
}

#include "stage_loops.h"

const Kernels yk_neon = {
    .name = "neon",
    .down = yk_neon_down,
    .across = yk_neon_across,
    .shade = yk_neon_shade,
    .shade_doubled = yk_neon_shade_doubled,
    .across_bytes = yk_neon_across_bytes,
    .widen_line = widen_line,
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
