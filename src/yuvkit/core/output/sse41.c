/* The SSE4.1 tier. A vector is one lane, so nothing needs putting in order. Float16 is portable.c's. */
#include "../x86.h"

#include "output.h"

#ifdef YK_AVX2
#define VECTOR SSE41
#define LANES 1
#define OP(name) _mm_##name
#define WHOLE(name) _mm_##name##_si128
#define NARROWER yk_output_portable
typedef __m128 Floats;
typedef __m128i Words;

#define as_floats _mm_castsi128_ps
#define load_each(at) load16((at)[0])
#define lane(words, k) (words)
#define before_unpacking(words) (words)
#define after_packing(words) (words)
#define after_packing_twice(words) (words)
#define load_triples(at, room) load16((at) - 4 * ((room) == ROOM_BEFORE))
#define in_lanes(order, room) _mm_add_epi8(order, _mm_set1_epi8(4 * ((room) == ROOM_BEFORE)))
#define one_later(words, before) _mm_alignr_epi8(words, before, 8)

#include "x86_loops.h"

const OutputKernels yk_output_sse41 = {
    down,        across, both,       mix,   pack,        yk_to_half, emit,       finish,
    weigh_bytes, narrow, interleave, split, scale_bytes, rgb_luma,   rgb_chroma,
};
#endif
