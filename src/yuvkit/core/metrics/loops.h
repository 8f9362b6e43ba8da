/* The loops in plain C that vectorises. Each tier includes this after it defines TIER, its attribute. */
#include <string.h>

#include "metrics.h"

TIER INLINE void load_row(uint16_t *restrict out, const uint8_t *restrict in, int count, int bytes,
                          ptrdiff_t step, const PlaneCodes *plane)
{
    /* Multiplying keeps the arithmetic in 16-bit lanes, which a shift by a variable does not. */
    const uint16_t mask = (uint16_t)(plane->mask << plane->shift), up = (uint16_t)(1 << plane->up);
    for (int x = 0; x < count; x++) {
        uint16_t word = 0;
        if (bytes == 2)
            memcpy(&word, in + x * step, 2);
        else
            word = in[x * step];
        out[x] = word & mask;
    }
    if (plane->shift) {
        const uint16_t down = (uint16_t)(0x10000 >> plane->shift);
        for (int x = 0; x < count; x++)
            out[x] = (uint16_t)((uint32_t)out[x] * down >> 16);
    }
    if (up > 1)
        for (int x = 0; x < count; x++)
            out[x] = (uint16_t)(out[x] * up);
}

TIER static void load_rows(uint16_t *out, int pitch, const PlaneCodes *plane, int top)
{
    const Grid *words = &plane->words;
    const int count = (int)words->columns, bytes = words->item_bytes;
    const ptrdiff_t step = words->column_stride;
    for (int y = top; y < top + BLOCK; y++, out += pitch) {
        const int filled = y < words->rows ? count : 0;
        memset(out + filled, 0, (size_t)(pitch - filled) * sizeof *out);
        if (!filled)
            continue;
        const uint8_t *in = words->data + y * words->row_stride;
        if (bytes == 1 && step == 1)
            load_row(out, in, count, 1, 1, plane);
        else if (bytes == 1 && step == 2)
            load_row(out, in, count, 1, 2, plane);
        else if (bytes == 1)
            load_row(out, in, count, 1, step, plane);
        else if (step == 2)
            load_row(out, in, count, 2, 2, plane);
        else if (step == 4)
            load_row(out, in, count, 2, 4, plane);
        else
            load_row(out, in, count, 2, step, plane);
    }
}

/* Sums down the columns of a stretch, which vectorises, and then across each block. */
#define DEFINE_SUM_BLOCKS(name, Sum)                                                                         \
    TIER static void name(BlockSums sums, const uint16_t *a, const uint16_t *b, int pitch,                   \
                          PlaneErrors *errors)                                                               \
    {                                                                                                        \
        enum { STRETCH = 256 };                                                                              \
        uint32_t differing = 0;                                                                              \
        uint16_t largest = 0;                                                                                \
        uint64_t total = 0;                                                                                  \
        for (int from = 0; from < pitch; from += STRETCH) {                                                  \
            const int count = MIN(STRETCH, pitch - from);                                                    \
            Sum columns[4][STRETCH];                                                                         \
            for (int x = 0; x < count; x++) {                                                                \
                Sum sum_a = 0, sum_b = 0, products = 0, squares = 0;                                         \
                uint16_t most = 0, unequal = 0;                                                              \
                for (int y = 0; y < BLOCK; y++) {                                                            \
                    const uint16_t p = a[y * pitch + from + x], q = b[y * pitch + from + x];                 \
                    const uint16_t gap = (uint16_t)(MAX(p, q) - MIN(p, q));                                  \
                    sum_a += p, sum_b += q, products += (uint32_t)p * q, squares += (uint32_t)gap * gap;     \
                    most = MAX(most, gap), unequal += gap != 0;                                              \
                }                                                                                            \
                columns[0][x] = sum_a, columns[1][x] = sum_b;                                                \
                columns[2][x] = products, columns[3][x] = squares;                                           \
                largest = MAX(largest, most), differing += unequal, total += (uint64_t)squares;              \
            }                                                                                                \
            double *const outs[4] = {sums.a, sums.b, sums.products, sums.errors};                            \
            for (int kind = 0; kind < 4; kind++)                                                             \
                for (int x = 0; x < count / BLOCK; x++) {                                                    \
                    const Sum *block = &columns[kind][BLOCK * x];                                            \
                    outs[kind][from / BLOCK + x] = (double)(block[0] + block[1] + block[2] + block[3]);      \
                }                                                                                            \
        }                                                                                                    \
        errors->squared_error += (double)total;                                                              \
        errors->differing += differing;                                                                      \
        errors->largest = MAX(errors->largest, largest);                                                     \
    }

DEFINE_SUM_BLOCKS(sum_wide_blocks, int64_t)

TIER INLINE double window(const double *above, const double *below, int x)
{
    return (above[x] + below[x]) + (above[x + 1] + below[x + 1]);
}

TIER static double sum_windows(BlockSums above, BlockSums below, int count, double peak,
                               double *restrict scratch)
{
    /* As in x264, so that figures agree, the first is scaled by 64 and not by the paper's 64 * 64. */
    const double c1 = 0.01 * 0.01 * peak * peak * 64, c2 = 0.03 * 0.03 * peak * peak * 64 * 63;
    for (int x = 0; x < count; x++) {
        const double a = window(above.a, below.a, x), b = window(above.b, below.b, x);
        const double means = 2 * a * b + c1, mean_gap = (a - b) * (a - b);
        const double covariances = 2 * (64 * window(above.products, below.products, x) - a * b) + c2;
        const double variances = covariances + (64 * window(above.errors, below.errors, x) - mean_gap);
        scratch[x] = means * covariances / ((means + mean_gap) * variances);
    }
    enum { LANES = 8 }; /* a single running sum would wait on each addition */
    double lanes[LANES] = {0}, sum = 0;
    int x = 0;
    for (; x + LANES <= count; x += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += scratch[x + lane];
    for (; x < count; x++)
        sum += scratch[x];
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}
