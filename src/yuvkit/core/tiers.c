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

static bool has_avx2(void)
{
    enum { OSXSAVE = 1 << 27, AVX2 = 1 << 5, XMM_AND_YMM = 6 };
#ifdef _MSC_VER
    int highest[4], basic[4], extended[4];
    __cpuid(highest, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return highest[0] >= 7 && (basic[2] & OSXSAVE) && (extended[1] &AVX2) &&
           (_xgetbv(0) & XMM_AND_YMM) == XMM_AND_YMM;
#else
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & OSXSAVE) || !__get_cpuid_count(7, 0, &a, &b, &c, &d) ||
        !(b &AVX2))
        return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0)); /* whether the system saves those registers */
    return (a & XMM_AND_YMM) == XMM_AND_YMM;
#endif
}
#endif

const Kernels *const *yk_tiers(void)
{
#if defined(YK_NEON)
    static const Kernels *const tiers[] = {&yk_portable, &yk_neon, NULL};
#else
    static const Kernels *const tiers[] = {&yk_portable, NULL};
#endif
#if defined(YK_AVX2)
    static const Kernels *const with_avx2[] = {&yk_portable, &yk_avx2, NULL};
    if (has_avx2())
        return with_avx2;
#endif
    return tiers;
}
