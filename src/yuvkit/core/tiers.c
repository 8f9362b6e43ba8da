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

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

static int count_vector_tiers(void)
{
    enum {
        SSE41 = 1 << 19,
        OSXSAVE = 1 << 27,
        AVX2 = 1 << 5,
        VBMI = 1 << 1,
        YMM_STATE = 0x06,
        ZMM_STATE = 0xe0
    };
    const unsigned bmi2_f_bw_vl = 1u << 8 | 1u << 16 | 1u << 30 | 1u << 31, basic = identify(1).c;
    if (!(basic & SSE41))
        return 0;
    if (identify(0).a < 7 || !(basic & OSXSAVE))
        return 1;
    const Registers extended = identify(7);
    if (!(extended.b &AVX2) || !has_all(saved_registers(), YMM_STATE))
        return 1;
    return has_all(extended.b, bmi2_f_bw_vl) && extended.c & VBMI && has_all(saved_registers(), ZMM_STATE)
               ? 3
               : 2;
}

const Kernels *const *yk_tiers(void)
{
    static const Kernels *const tiers[4][5] = {{&yk_portable},
                                               {&yk_portable, &yk_simd128},
                                               {&yk_portable, &yk_simd128, &yk_avx2},
                                               {&yk_portable, &yk_simd128, &yk_avx2, &yk_avx512}};
    return tiers[count_vector_tiers()];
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
