/* Which tiers this processor runs. */
#include "kernels.h"

const Kernels *yk_tier = &yk_portable;
size_t yk_stream_bytes = SIZE_MAX;

#ifdef YK_AVX2
#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif

typedef struct {
    unsigned a, b, c, d;
} Registers;

static Registers identify(int leaf)
{
#ifdef _MSC_VER
    int found[4];
    __cpuidex(found, leaf, 0);
    return (Registers){(unsigned)found[0], (unsigned)found[1], (unsigned)found[2], (unsigned)found[3]};
#else
    Registers found;
    __cpuid_count(leaf, 0, found.a, found.b, found.c, found.d);
    return found;
#endif
}

/* A bit for each set of registers that the system saves when it changes threads. */
static unsigned saved_registers(void)
{
#ifdef _MSC_VER
    return (unsigned)_xgetbv(0);
#else
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#endif
}

const Kernels *const *yk_tiers(void)
{
    enum { HAS_SSE41 = 1 << 19, HAS_OSXSAVE = 1 << 27, HAS_AVX2 = 1 << 5, XMM_AND_YMM = 6 };
    static const Kernels *const tiers[3][4] = {
        {&yk_portable}, {&yk_portable, &yk_simd128}, {&yk_portable, &yk_simd128, &yk_avx2}};
    const unsigned basic = identify(1).c;
    const bool has_avx2 = identify(0).a >= 7 && (identify(7).b & HAS_AVX2) && (basic & HAS_OSXSAVE) &&
                          (saved_registers() & XMM_AND_YMM) == XMM_AND_YMM;
    return tiers[basic & HAS_SSE41 ? 1 + has_avx2 : 0];
}
#else
const Kernels *const *yk_tiers(void)
{
#ifdef YK_NEON
    static const Kernels *const tiers[] = {&yk_portable, &yk_simd128, NULL};
#else
    static const Kernels *const tiers[] = {&yk_portable, NULL};
#endif
    return tiers;
}
#endif
