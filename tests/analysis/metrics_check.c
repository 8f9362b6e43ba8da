/* Every tier's sums against the definitions, on planes that end where their memory does. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "metrics/metrics.h"

/* In place of the rest of the core: the sums ask only which tier is in use. */
const Kernels yk_portable = {.name = "portable"}, *yk_tier;
const char yk_no_memory[] = "out of memory";
#ifdef YK_AVX2
const Kernels yk_simd128 = {.name = "sse41", .vector_bits = 128};
const Kernels yk_avx2 = {.name = "avx2", .vector_bits = 256};
#endif

static double code(const PlaneCodes *plane, int x, int y)
{
    const uint8_t *at = plane->words.data + y * plane->words.row_stride + x * plane->words.column_stride;
    return ((at[0] | (plane->words.item_bytes == 2 ? at[1] << 8 : 0)) >> plane->shift & plane->mask)
           << plane->up;
}

static PlaneCodes noise(int columns, int rows, int depth, uint8_t **memory)
{
    const int own = rand() % 4 ? depth : 1 + rand() % depth, bytes = own > 8 || rand() % 4 == 0 ? 2 : 1;
    const int step = bytes * (rand() % 2 ? 1 : 1 + rand() % 3), stride = columns * step + rand() % 3,
              extreme = rand() % 2;
    const int length = (rows - 1) * stride + (columns - 1) * step + bytes, backwards = rand() % 4 == 0;
    *memory = malloc((size_t)length);
    for (int i = 0; i < length; i++)
        (*memory)[i] = (uint8_t)(extreme ? -(rand() % 9 > 0) : rand());
    const Grid forward = {*memory, rows, columns, stride, step, bytes, false};
    const Grid reversed = {*memory + length - bytes, rows, columns, -stride, -step, bytes, false};
    return (PlaneCodes){backwards ? reversed : forward, rand() % (8 * bytes - own + 1), (1 << own) - 1,
                        depth - own};
}

static double window_ssim(const PlaneCodes *a, const PlaneCodes *b, int left, int top, double peak)
{
    double sa = 0, sb = 0, squares = 0, products = 0;
    for (int i = 0; i < 64; i++) {
        const double p = code(a, left + i % 8, top + i / 8), q = code(b, left + i % 8, top + i / 8);
        sa += p, sb += q, squares += p * p + q * q, products += p * q;
    }
    const double c1 = 1e-4 * peak * peak * 64, c2 = 9e-4 * peak * peak * 64 * 63;
    return (2 * sa * sb + c1) * (2 * (64 * products - sa * sb) + c2) /
           ((sa * sa + sb * sb + c1) * (64 * squares - sa * sa - sb * sb + c2));
}

int main(void)
{
    const Kernels *tiers[4] = {&yk_portable};
#ifdef YK_AVX2
    tiers[1] = __builtin_cpu_supports("sse4.1") ? &yk_simd128 : NULL;
    tiers[2] = __builtin_cpu_supports("avx2") ? &yk_avx2 : NULL;
#endif
    for (int round = 0; round < 400; round++) {
        const int columns = 1 + rand() % (round % 9 ? 80 : 600), rows = 1 + rand() % (round % 7 ? 20 : 300);
        const int depth = round % 2 ? 8 : 1 + round / 2 % 16;
        uint8_t *memory[2];
        const PlaneCodes a = noise(columns, rows, depth, &memory[0]),
                         b = noise(columns, rows, depth, &memory[1]);
        PlaneErrors expected = {0}, got;
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < columns; x++) {
                const double gap = fabs(code(&a, x, y) - code(&b, x, y));
                if (gap && !expected.differing++)
                    expected.first_row = y, expected.first_column = x;
                expected.squared_error += gap * gap;
                expected.largest = MAX(expected.largest, (int)gap);
                if (x % 4 == 0 && y % 4 == 0 && x + 8 <= columns && y + 8 <= rows)
                    expected.ssim += window_ssim(&a, &b, x, y, (1 << depth) - 1);
            }
        for (const Kernels *const *tier = tiers; *tier; tier++) {
            yk_tier = *tier;
            if (yk_compare_planes(&a, &b, depth, 2, &got) || got.squared_error != expected.squared_error ||
                got.differing != expected.differing || got.largest != expected.largest ||
                (got.differing &&
                 (got.first_row != expected.first_row || got.first_column != expected.first_column)) ||
                fabs(got.ssim - expected.ssim) > 1e-7)
                return printf("round %d fails on %s\n", round, (*tier)->name), 1;
        }
        free(memory[0]);
        free(memory[1]);
    }
    return 0;
}
