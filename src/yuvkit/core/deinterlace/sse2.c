/* fill_row.h on SSE2, which every x86-64 processor has. */
#include "loops.h"

#ifdef YK_AVX2
#include <emmintrin.h>

INLINE __m128i select_by(__m128i mask, __m128i set, __m128i clear)
{
    return _mm_or_si128(_mm_and_si128(mask, set), _mm_andnot_si128(mask, clear));
}

#define TARGET
#define Vector __m128i
#define LANES (128 / BITS)
#define PREFETCH(at) _mm_prefetch((const char *)(at), _MM_HINT_T0)
#define LOAD(at) _mm_loadu_si128((const __m128i *)(at))
#define STORE(at, a) _mm_storeu_si128((__m128i *)(at), a)
#define ALL(n) (BITS == 8 ? _mm_set1_epi8((char)(n)) : _mm_set1_epi16((short)(n)))
#define MEAN JOIN(_mm_avg_epu, BITS)
#define SUM JOIN(_mm_adds_epu, BITS)
#define EXCESS JOIN(_mm_subs_epu, BITS)
#define LEAST(a, b) (BITS == 8 ? _mm_min_epu8(a, b) : EXCESS(a, EXCESS(a, b)))
#define OR _mm_or_si128
#define AND _mm_and_si128
#define RIGHT(a, n) (BITS == 8 ? AND(_mm_srli_epi16(a, n), ALL(255 >> (n))) : _mm_srli_epi16(a, n))
#define IF_ABOVE(a, b, yes, no) select_by(JOIN(_mm_cmpeq_epi, BITS)(EXCESS(a, b), ALL(0)), no, yes)

#define BITS 8
#include "fill_row.h"
#define BITS 16
#include "fill_row.h"

FillRow *const yk_sse2_fill_row[2] = {fill_8, fill_16};
#endif
