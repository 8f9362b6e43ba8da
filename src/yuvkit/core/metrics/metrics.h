/* Squared error and SSIM of two planes, in one pass over memory.
 *
 * Four rows at a time are widened to 16 bits in scratch memory and reduced to sums over 4x4 blocks. Two rows
 * of blocks then give a row of 8x8 windows. Every sum is exact, and windows are added in one order, so no
 * figure depends on the tier or the threads.
 */
#ifndef YUVKIT_METRICS_H
#define YUVKIT_METRICS_H

#include "../kernels.h"

/* A code is `(word >> shift & mask) << up`. */
typedef struct {
    Grid words; /* of one or two bytes, little-endian */
    int shift, mask, up;
} PlaneCodes;

typedef struct {
    double squared_error; /* exact up to 2^53 */
    double ssim;          /* the sum over all windows */
    int64_t differing;
    int largest;
    int first_row, first_column, first_a, first_b; /* the first difference in reading order, and its codes */
} PlaneErrors;

const char *yk_compare_planes(const PlaneCodes *a, const PlaneCodes *b, int depth, int threads,
                              PlaneErrors *errors);

enum {
    BLOCK = 4,
    SPAN = 16,        /* scratch rows are padded with zeros to a multiple of this many samples */
    NARROW_DEPTH = 12 /* up to here a block's sums fit in 32 bits */
};

/* For each block of a row: the sums of a, b, a * b and (a - b)^2. */
typedef struct {
    double *a, *b, *products, *errors;
} BlockSums;

/* Rows `top` to `top + 3` into `out`, each `pitch` samples from the last. Those past the end are zero. */
typedef void LoadRows(uint16_t *out, int pitch, const PlaneCodes *plane, int top);
/* Fills `pitch / 4` blocks, and adds to the squared error, count and largest of `errors`. */
typedef void SumBlocks(BlockSums sums, const uint16_t *a, const uint16_t *b, int pitch, PlaneErrors *errors);
/* The same for the first `count` of four rows of plain bytes, where they lie. `count` is a multiple of 32. */
typedef void SumByteBlocks(BlockSums sums, const Grid *a, const Grid *b, int top, int count,
                           PlaneErrors *errors);
/* The sum of SSIM over `count` windows. `scratch` holds as many values. */
typedef double SumWindows(BlockSums above, BlockSums below, int count, double peak, double *scratch);

typedef struct {
    LoadRows *load_rows;
    SumBlocks *sum_narrow_blocks, *sum_wide_blocks;
    SumWindows *sum_windows;
    SumByteBlocks *sum_byte_blocks; /* a shortcut, which a tier may leave NULL */
} MetricKernels;

#ifdef YK_AVX2
extern const MetricKernels yk_sse41_metrics, yk_avx2_metrics;
#endif

#endif
