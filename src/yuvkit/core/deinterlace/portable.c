/* fill_row.h on one sample at a time. */
#include "loops.h"

INLINE int least(int a, int b)
{
    return MIN(a, b);
}

#define TARGET
#define Vector int
#define LANES 1
#define PREFETCH(at) (void)0
#define LOAD(at) (*(at))
#define STORE(at, a) (*(at) = (Word)(a))
#define ALL(n) (n)
#define MEAN(a, b) (((a) + (b) + 1) >> 1)
#define SUM(a, b) least((a) + (b), (1 << BITS) - 1)
#define EXCESS(a, b) ((a) - least(a, b))
#define LEAST least
#define OR(a, b) ((a) | (b))
#define AND(a, b) ((a) & (b))
#define RIGHT(a, n) ((a) >> (n))
#define IF_ABOVE(a, b, yes, no) ((no) + ((a) > (b)) * ((yes) - (no))) /* a branch would be mispredicted */

#define BITS 8
#include "fill_row.h"
#define BITS 16
#include "fill_row.h"

FillRow *const yk_portable_fill_row[2] = {fill_8, fill_16};
