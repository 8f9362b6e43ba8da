/* Deinterlaces random planes between guard pages with the portable loops and the vector ones, and compares them.
 * It is built with core/deinterlace alone, so it stands in for tiers.c. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "deinterlace/deinterlace.h"
#include "kernels.h"

const Kernels yk_portable = {.name = "portable"}, yk_avx2 = {.name = "avx2", .vector_bits = 256}, *yk_tier;
static const Kernels simd128 = {.name = "SSE2 or NEON", .vector_bits = 128};

enum { ROOM = 1 << 16, CASES = 3000 };

static uint8_t *guarded_room(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *room = (uint8_t *)mmap(NULL, ROOM + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
    if (mprotect(room, ROOM, PROT_READ | PROT_WRITE))
        exit(2);
    return room;
}

int main(void)
{
    static uint8_t expected[ROOM];
    const Kernels *const tiers[] = {&yk_portable, &simd128, &yk_avx2};
#ifdef YK_AVX2
    const int passes = __builtin_cpu_supports("avx2") ? 3 : 2;
#else
    const int passes = 2;
#endif
    uint8_t *rooms[FIELD_PLANES];
    for (int i = 0; i < FIELD_PLANES; i++)
        rooms[i] = guarded_room();
    for (int n = 0; n < CASES; n++) {
        const int bytes = 1 + rand() % 2, rows = 2 + rand() % 8, columns = 1 + rand() % 100;
        const int depth = bytes == 1 ? 8 : 1 + rand() % 16, pitch = columns * bytes, length = rows * pitch;
        const Field field = {rand() % 2, rand() % 2, depth, rand() % (8 * bytes - depth + 1)};
        const int base = rand(), spread = 1 << rand() % 9; /* small differences reach every weight */
        Grid planes[FIELD_PLANES];
        uint8_t *starts[FIELD_PLANES];
        for (int i = 0; i < FIELD_PLANES; i++) {
            starts[i] = rooms[i] + (rand() % 2 ? ROOM - length : 0);
            for (int k = 0; k < length; k++)
                starts[i][k] = (uint8_t)(base % 256 + rand() % spread);
            planes[i] = rand() % 2 ? (Grid){starts[i], rows, columns, pitch, bytes, bytes, false}
                                   : (Grid){starts[i] + length - pitch, rows, columns, -pitch, bytes, bytes, false};
        }
        for (int pass = 0; pass < passes; pass++) {
            yk_tier = tiers[pass];
            memcpy(expected, starts[TARGET_PLANE], (size_t)length);
            memset(starts[TARGET_PLANE], pass, (size_t)length);
            if (yk_deinterlace(planes, &field) || (pass && memcmp(expected, starts[TARGET_PLANE], (size_t)length))) {
                printf("case %d fails on %s\n", n, yk_tier->name);
                return 1;
            }
        }
    }
    printf("%d cases agree\n", CASES);
    return 0;
}
