/* AVX-512: the stages' vectors, and the tier's table. */
#include "avx512.h"

#ifdef YK_AVX2

#define TARGET AVX512
enum { LANES = 16 };
typedef __m512 Floats;
typedef __m512i Ints;

#define splat _mm512_set1_ps
#define load_floats _mm512_loadu_ps
#define load_samples(at) _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(load32(at)))
#define store_floats _mm512_storeu_ps
#define store_ints store64
#define sum _mm512_add_ps
#define difference _mm512_sub_ps
#define product _mm512_mul_ps
#define quotient _mm512_div_ps
#define root _mm512_sqrt_ps
#define least _mm512_min_ps
#define greatest _mm512_max_ps
#define to_ints _mm512_cvttps_epi32

INLINE AVX512 Ints to_pixels(Ints first, Ints green, Ints last)
{
    return _mm512_or_si512(_mm512_or_si512(first, _mm512_slli_epi32(green, 8)),
                           _mm512_or_si512(_mm512_slli_epi32(last, 16), _mm512_set1_epi32(-0x1000000)));
}

#include "stage_loops.h"

const Kernels yk_avx512 = {
    .name = "avx512",
    .vector_bits = 512,
    .down = yk_avx512_down,
    .across = yk_avx512_across,
    .shade = yk_avx512_shade,
    .shade_doubled = yk_avx512_shade_doubled,
    .across_bytes = yk_avx512_across_bytes,
    .shade_repeated = yk_avx2_shade_repeated,
    .shade_periodic = yk_avx512_shade_periodic,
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
