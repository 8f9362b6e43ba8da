/* The AVX-512 tier. */
#include "../avx512.h"

#include "output.h"

#ifdef YK_AVX2
#define VECTOR AVX512
#define LANES 4
#define OP(name) _mm512_##name
#define WHOLE(name) _mm512_##name##_si512
#define NARROWER yk_output_avx2
typedef __m512 Floats;
typedef __m512i Words;

#define as_floats _mm512_castsi512_ps
#define store_halves(at, values) _mm256_storeu_si256((__m256i *)(at), _mm512_cvtps_ph(values, 0))
#define before_unpacking(words) _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), words)
#define after_packing(words) _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), words)
#define after_packing_twice(words) \
    _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), words)
#define in_lanes(order, room) ((void)(room), order)
#define one_later(words, before) _mm512_alignr_epi64(words, before, 7)

INLINE VECTOR Words load_each(const uint8_t *const at[LANES])
{
    Words words = _mm512_broadcast_i32x4(load16(at[0]));
    for (int k = 1; k < LANES; k++)
        words = _mm512_mask_broadcast_i32x4(words, (__mmask16)(15 << 4 * k), load16(at[k]));
    return words;
}

INLINE VECTOR __m128i lane(Words words, int k)
{
    return k == 3   ? _mm512_extracti32x4_epi32(words, 3)
           : k == 2 ? _mm512_extracti32x4_epi32(words, 2)
           : k == 1 ? _mm512_extracti32x4_epi32(words, 1)
                    : _mm512_castsi512_si128(words);
}

INLINE VECTOR Words load_triples(const uint8_t *at, Room room)
{
    (void)room;
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0),
                                    _mm512_maskz_loadu_epi32(0xfff, at));
}

#include "x86_loops.h"

const OutputKernels yk_output_avx512 = {
    down,        across, both,       mix,   pack,        to_half,  emit,       finish,
    weigh_bytes, narrow, interleave, split, scale_bytes, rgb_luma, rgb_chroma,
};
#endif
