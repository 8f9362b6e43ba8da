/* fill_row.h on NEON. */
#include "loops.h"

#ifdef YK_NEON
#include <arm_neon.h>

#define ON(operation) JOIN(operation##_u, BITS)
#define TARGET
#define Vector JOIN(Vector, BITS)
#define Vector8 uint8x16_t
#define Vector16 uint16x8_t
#define LANES (128 / BITS)
#define PREFETCH(at) (void)0
#define LOAD ON(vld1q)
#define STORE ON(vst1q)
#define ALL(n) ON(vdupq_n)((Word)(n))
#define MEAN ON(vrhaddq)
#define SUM ON(vqaddq)
#define EXCESS ON(vqsubq)
#define LEAST ON(vminq)
#define OR ON(vorrq)
#define AND ON(vandq)
#define RIGHT ON(vshrq_n)
#define IF_ABOVE(a, b, yes, no) ON(vbslq)(ON(vcgtq)(a, b), yes, no)

#define BITS 8
#include "fill_row.h"
#define BITS 16
#include "fill_row.h"

FillRow *const yk_neon_fill_row[2] = {fill_8, fill_16};
#endif
