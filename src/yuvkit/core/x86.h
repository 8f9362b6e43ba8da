/* What all the x86 tiers share. */
#ifndef YUVKIT_X86_H
#define YUVKIT_X86_H

#include "kernels.h"

#ifdef YK_AVX2
#include <immintrin.h>

/* Only the functions so marked may use these instructions, so one build runs on any processor. */
#if defined(__GNUC__) || defined(__clang__)
#define COMPILED_FOR(features) __attribute__((target(features)))
#else
#define COMPILED_FOR(features)
#endif
#define SSE41 COMPILED_FOR("sse4.1")

/* The address need not be valid. */
INLINE void prefetch(const void *at, ptrdiff_t ahead)
{
    _mm_prefetch((const char *)((uintptr_t)at + (uintptr_t)ahead), _MM_HINT_T0);
}

/* To the second level only: a fetch to the first holds a buffer that streamed stores need too. */
INLINE void prefetch_far(const void *at, ptrdiff_t ahead)
{
    _mm_prefetch((const char *)((uintptr_t)at + (uintptr_t)ahead), _MM_HINT_T1);
}

INLINE __m128i load16(const void *at)
{
    return _mm_loadu_si128((const __m128i *)at);
}

#endif
#endif
