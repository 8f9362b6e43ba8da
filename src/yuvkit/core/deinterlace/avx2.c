/* fill_row.h on AVX2. */
#include "../avx2.h"
#include "loops.h"

#ifdef YK_AVX2
#define TARGET AVX2
#define Vector __m256i
#define LANES (256 / BITS)
#define PREFETCH(at) prefetch(at, 0)
#define LOAD load32
#define STORE(at, a) _mm256_storeu_si256((__m256i *)(at), a)
#define ALL(n) (BITS == 8 ? _mm256_set1_epi8((char)(n)) : _mm256_set1_epi16((short)(n)))
#define MEAN JOIN(_mm256_avg_epu, BITS)
#define SUM JOIN(_mm256_adds_epu, BITS)
#define EXCESS JOIN(_mm256_subs_epu, BITS)
#define LEAST JOIN(_mm256_min_epu, BITS)
#define OR _mm256_or_si256
#define AND _mm256_and_si256
/* There is no shift of bytes. */
#define RIGHT(a, n) (BITS == 8 ? AND(_mm256_srli_epi16(a, n), ALL(255 >> (n))) : _mm256_srli_epi16(a, n))
#define IF_ABOVE(a, b, yes, no) _mm256_blendv_epi8(yes, no, JOIN(_mm256_cmpeq_epi, BITS)(LEAST(a, b), a))

#define BITS 8
#include "fill_row.h"
#define BITS 16
#include "fill_row.h"

FillRow *const yk_avx2_fill_row[2] = {fill_8, fill_16};
#endif
