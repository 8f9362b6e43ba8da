/* The SSE4.1 tier. */
#include "../x86.h"

#ifdef YK_AVX2
#define TIER SSE41
#define OP(name) _mm_##name
#define WHOLE(name) _mm_##name##_si128
#define METRIC_KERNELS yk_sse41_metrics
typedef __m128i Vector;
typedef __m128d Doubles;

#define add_neighbors _mm_hadd_epi32
#define to_doubles(longs, half) _mm_cvtepi32_pd((half) ? _mm_unpackhi_epi64(longs, longs) : (longs))

#include "x86_loops.h"
#endif
