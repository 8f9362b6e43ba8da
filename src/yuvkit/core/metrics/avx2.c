/* The AVX2 tier. */
#include "../avx2.h"

#ifdef YK_AVX2
#define TIER AVX2
#define OP(name) _mm256_##name
#define WHOLE(name) _mm256_##name##_si256
#define METRIC_KERNELS yk_avx2_metrics
typedef __m256i Vector;
typedef __m256d Doubles;

#define add_neighbors(first, second) _mm256_permute4x64_epi64(_mm256_hadd_epi32(first, second), 0xd8)
#define to_doubles(longs, half) _mm256_cvtepi32_pd((half) ? high_half(longs) : low_half(longs))

#include "x86_loops.h"
#endif
