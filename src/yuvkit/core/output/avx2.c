/* The AVX2 tier. Every processor that has AVX2 has F16C too. */
#include "../avx2.h"

#include "output.h"

#ifdef YK_AVX2
#define VECTOR COMPILED_FOR("avx2,f16c")
#define LANES 2
#define OP(name) _mm256_##name
#define WHOLE(name) _mm256_##name##_si256
#define NARROWER yk_output_sse41
typedef __m256 Floats;
typedef __m256i Words;

#define as_floats _mm256_castsi256_ps
#define store_halves(at, values) _mm_storeu_si128((__m128i *)(at), _mm256_cvtps_ph(values, 0))
#define load_each(at) load_halves((at)[0], (at)[1])
#define lane(words, k) ((k) ? high_half(words) : low_half(words))
#define before_unpacking(words) _mm256_permute4x64_epi64(words, 0xd8)
#define after_packing before_unpacking
#define after_packing_twice(words) \
    _mm256_permutevar8x32_epi32(words, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))
#define one_later(words, before) _mm256_permute4x64_epi64(_mm256_blend_epi32(words, before, 0xc0), 0x93)

INLINE VECTOR Words load_triples(const uint8_t *at, Room room)
{
    return room == ROOM_AROUND ? load32(at - 4) : load_halves(at, at + 8);
}

INLINE VECTOR Words in_lanes(Words order, Room room)
{
    const int32_t late = 0x04040404, low = room == ROOM_AROUND ? late : 0, high = late - low;
    return _mm256_add_epi8(order, _mm256_setr_epi32(low, low, low, low, high, high, high, high));
}

#include "x86_loops.h"

const OutputKernels yk_output_avx2 = {
    down,        across, both,       mix,   pack,        to_half,  emit,       finish,
    weigh_bytes, narrow, interleave, split, scale_bytes, rgb_luma, rgb_chroma,
};
#endif
