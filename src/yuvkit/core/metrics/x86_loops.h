/* The x86 tiers' sums over blocks, in intrinsics: compilers do not find the multiply-add of pairs.
 *
 * A tier includes this after defining TIER, `Vector`, `Doubles`, OP and WHOLE, which name its intrinsics,
 * METRIC_KERNELS, the name of its table, and the two operations that cross lanes:
 *
 *     add_neighbors   the sum of each two neighbouring longs, of one vector and then of another
 *     to_doubles      one half of a vector of longs
 */
#include "loops.h"

enum { BYTES = sizeof(Vector), DOUBLES = BYTES / 8 };

#define load(at) WHOLE(loadu)((const Vector *)(at))

/* Half of the blocks go to each place. */
TIER INLINE void store_blocks(double *first, double *second, Vector blocks)
{
    OP(storeu_pd)(first, to_doubles(blocks, 0));
    OP(storeu_pd)(second, to_doubles(blocks, 1));
}

TIER INLINE void add_lanes(PlaneErrors *errors, Vector largest, Vector differing, Doubles total)
{
    uint16_t gaps[BYTES / 2];
    int32_t counts[BYTES / 4];
    double totals[DOUBLES], sum = 0;
    WHOLE(storeu)((Vector *)gaps, largest);
    WHOLE(storeu)((Vector *)counts, differing);
    OP(storeu_pd)(totals, total);
    for (int lane = 0; lane < BYTES / 2; lane++)
        errors->largest = MAX(errors->largest, gaps[lane]);
    for (int lane = 0; lane < BYTES / 4; lane++)
        errors->differing += counts[lane];
    for (int lane = 0; lane < DOUBLES; lane++)
        sum += totals[lane];
    errors->squared_error += sum;
}

TIER static void sum_narrow_blocks(BlockSums sums, const uint16_t *a, const uint16_t *b, int pitch,
                                   PlaneErrors *errors)
{
    const Vector zero = WHOLE(setzero)(), ones = OP(set1_epi16)(1);
    Vector largest = zero, differing = zero;
    Doubles total = OP(setzero_pd)();
    for (int x = 0; x < pitch; x += BYTES / 2) {
        Vector sum_a = zero, sum_b = zero, products = zero, squares = zero, unequal = zero;
        for (int y = 0; y < BLOCK; y++) {
            const Vector p = load(a + y * pitch + x);
            const Vector q = load(b + y * pitch + x);
            const Vector gap = OP(abs_epi16)(OP(sub_epi16)(p, q));
            sum_a = OP(add_epi16)(sum_a, p);
            sum_b = OP(add_epi16)(sum_b, q);
            products = OP(add_epi32)(products, OP(madd_epi16)(p, q));
            squares = OP(add_epi32)(squares, OP(madd_epi16)(gap, gap));
            largest = OP(max_epu16)(largest, gap);
            unequal = OP(add_epi16)(unequal, OP(min_epu16)(gap, ones));
        }
        const int block = x / BLOCK;
        store_blocks(sums.a + block, sums.b + block,
                     add_neighbors(OP(madd_epi16)(sum_a, ones), OP(madd_epi16)(sum_b, ones)));
        store_blocks(sums.products + block, sums.errors + block, add_neighbors(products, squares));
        differing = OP(add_epi32)(differing, OP(madd_epi16)(unequal, ones));
        total = OP(add_pd)(total, OP(loadu_pd)(sums.errors + block));
    }
    add_lanes(errors, largest, differing, total);
}

/* Even and odd bytes are multiplied apart, so that each 32-bit lane is one block and nothing is shuffled. */
TIER static void sum_byte_blocks(BlockSums sums, const Grid *a, const Grid *b, int top, int count,
                                 PlaneErrors *errors)
{
    const Vector zero = WHOLE(setzero)(), ones = OP(set1_epi16)(1), byte_ones = OP(set1_epi8)(1);
    const Vector low = OP(set1_epi16)(0xff);
    const ptrdiff_t a_stride = a->row_stride, b_stride = b->row_stride;
    const uint8_t *a_rows = a->data + top * a_stride, *b_rows = b->data + top * b_stride;
    Vector largest = zero, differing = zero;
    Doubles total = OP(setzero_pd)();
    for (int x = 0; x < count; x += BYTES) {
        Vector sum_a = zero, sum_b = zero, products = zero, squares = zero, unequal = zero;
        for (int y = 0; y < BLOCK; y++) {
            const uint8_t *at_a = a_rows + y * a_stride + x, *at_b = b_rows + y * b_stride + x;
            prefetch(at_a, BLOCK * a_stride);
            prefetch(at_b, BLOCK * b_stride);
            const Vector p = load(at_a);
            const Vector q = load(at_b);
            const Vector gap = OP(sub_epi8)(OP(max_epu8)(p, q), OP(min_epu8)(p, q));
            const Vector p_even = WHOLE (and)(p, low), p_odd = OP(srli_epi16)(p, 8);
            const Vector q_even = WHOLE (and)(q, low), q_odd = OP(srli_epi16)(q, 8);
            const Vector gap_even = WHOLE (and)(gap, low), gap_odd = OP(srli_epi16)(gap, 8);
            sum_a = OP(add_epi16)(sum_a, OP(maddubs_epi16)(p, byte_ones));
            sum_b = OP(add_epi16)(sum_b, OP(maddubs_epi16)(q, byte_ones));
            products = OP(add_epi32)(products, OP(madd_epi16)(p_even, q_even));
            products = OP(add_epi32)(products, OP(madd_epi16)(p_odd, q_odd));
            squares = OP(add_epi32)(squares, OP(madd_epi16)(gap_even, gap_even));
            squares = OP(add_epi32)(squares, OP(madd_epi16)(gap_odd, gap_odd));
            largest = OP(max_epu8)(largest, gap);
            unequal = OP(add_epi8)(unequal, OP(min_epu8)(gap, byte_ones));
        }
        const int block = x / BLOCK;
        const Vector blocks[4] = {OP(madd_epi16)(sum_a, ones), OP(madd_epi16)(sum_b, ones), products,
                                  squares};
        double *const outs[4] = {sums.a, sums.b, sums.products, sums.errors};
        for (int kind = 0; kind < 4; kind++)
            store_blocks(outs[kind] + block, outs[kind] + block + DOUBLES, blocks[kind]);
        differing = OP(add_epi32)(differing, OP(sad_epu8)(unequal, zero));
        total = OP(add_pd)(total, OP(add_pd)(OP(loadu_pd)(sums.errors + block),
                                             OP(loadu_pd)(sums.errors + block + DOUBLES)));
    }
    add_lanes(errors, OP(max_epu16)(WHOLE (and)(largest, low), OP(srli_epi16)(largest, 8)), differing, total);
}

const MetricKernels METRIC_KERNELS = {load_rows, sum_narrow_blocks, sum_wide_blocks, sum_windows,
                                      sum_byte_blocks};
