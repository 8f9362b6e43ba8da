/* The operations of simd128.h in SSE4.1. */
#include "x86.h"

#define TARGET SSE41

#define TIER_NAME "sse41"
typedef __m128i Vector;
typedef __m128 Floats;

#define load(at) _mm_loadu_si128((const __m128i *)(at))
#define load_eight(at) _mm_loadl_epi64((const __m128i *)(at))
#define store(at, x) _mm_storeu_si128((__m128i *)(at), x)
#define store_past_cache(at, x) _mm_stream_si128((__m128i *)(at), x)
#define store_fence _mm_sfence
#define longs(x) _mm_set1_epi32((int)(x))
#define is_zero(x) _mm_testz_si128(x, x)

#define and_bits _mm_and_si128
#define or_bits _mm_or_si128
#define xor_bits _mm_xor_si128
#define shuffle _mm_shuffle_epi8
#define zip_low(bits, a, b) _mm_unpacklo_epi##bits(a, b)
#define zip_high(bits, a, b) _mm_unpackhi_epi##bits(a, b)

#define least_bytes _mm_min_epu8
#define add _mm_add_epi16
#define add_saturated _mm_adds_epi16
#define subtract _mm_sub_epi16
#define multiply _mm_mullo_epi16
#define scale _mm_mulhrs_epi16
#define shift_up _mm_slli_epi16
#define shift_down _mm_srli_epi16
#define dropping(bits) words(1 << (16 - (bits)))
#define drop _mm_mulhi_epi16
#define narrow_words _mm_packus_epi16

#define add_longs _mm_add_epi32
#define weigh_pairs _mm_madd_epi16
#define narrow_longs(low, high, bits) _mm_packs_epi32(_mm_srai_epi32(low, bits), _mm_srai_epi32(high, bits))

#define splat _mm_set1_ps
#define load_floats _mm_loadu_ps
#define load_samples(at) _mm_cvtepi32_ps(_mm_cvtepi16_epi32(load_eight(at)))
#define store_floats _mm_storeu_ps
#define sum _mm_add_ps
#define difference _mm_sub_ps
#define product _mm_mul_ps
#define quotient _mm_div_ps
#define root _mm_sqrt_ps
#define least _mm_min_ps
#define greatest _mm_max_ps
#define to_ints _mm_cvttps_epi32
#define shift_longs_up _mm_slli_epi32

INLINE TARGET Vector add_neighbors(Vector a, Vector b)
{
    const __m128 low = _mm_castsi128_ps(a), high = _mm_castsi128_ps(b);
    return add_longs(_mm_castps_si128(_mm_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0))),
                     _mm_castps_si128(_mm_shuffle_ps(low, high, _MM_SHUFFLE(3, 1, 3, 1))));
}

/* `maddubs` takes its second bytes as signed, which centres the sample. */
INLINE TARGET Vector mix_bytes(Vector pairs, Vector coarse, Vector fine, bool has_fine)
{
    const Vector centered = xor_bits(pairs, _mm_set1_epi8(-128)), most = _mm_maddubs_epi16(coarse, centered);
    if (!has_fine)
        return most;
    return add(most, scale(_mm_maddubs_epi16(fine, centered), _mm_set1_epi16(128)));
}
