/* A horizontal axis's taps and weights, laid out as vector code reads them. */
#include <stdlib.h>
#include <string.h>

#include "core.h"

/* The furthest that a first tap lies beyond that of the first of `pixels` neighbours. */
static int spread(const Axis *axis, int pixels)
{
    int most = 0;
    for (int i = 0; i < padded(axis->count); i += pixels)
        most = MAX(most, axis->first[i + pixels - 1] - axis->first[i]);
    return most;
}

static void pick_samples(uint8_t *shuffle, int first, int count)
{
    for (int byte = 0; byte < 2 * count; byte++)
        shuffle[byte] = (uint8_t)(2 * first + byte);
}

/* A group is stored as [load][quarter][pixel][tap], and a 256-bit vector holds two quarters. Their order is
 * 0, 2, 1, 3, since packing two such vectors interleaves their halves. */
static void lay_out_pixel(Axis *axis, int i)
{
    const int within = i % GROUP, quarter = within / 4;
    const int slot = 4 * (quarter % 2 * 2 + quarter / 2) + within % 4;
    const ptrdiff_t group = i - within;
    if (axis->fetch == FETCH_EIGHT) {
        pick_samples(axis->shuffles + 2 * i, axis->first[i] - axis->first[i - i % 8], 1);
        axis->factors[i] = (int16_t)(-2 * weight_at(axis, i, 1)); /* negative, so that a whole one fits */
    } else if (axis->fetch == FETCH_EACH) {                       /* as [load][pixel of 8][half][tap] */
        for (int tap = 0; tap < 8 * axis->loads; tap++) {
            const ptrdiff_t vector = group * axis->loads + tap / 8 * GROUP + within % 8 * 2 + within / 8;
            axis->factors[8 * vector + tap % 8] = (int16_t)weight_at(axis, i, tap);
        }
    } else {
        if (axis->fetch == FETCH_FOUR)
            pick_samples(axis->shuffles + 4 * (group + slot), axis->first[i] - axis->first[i - i % 4], 2);
        for (int tap = 0; tap < 2 * axis->loads; tap++) {
            const ptrdiff_t pair = group * axis->loads + tap / 2 * GROUP + slot;
            axis->factors[2 * pair + tap % 2] = (int16_t)weight_at(axis, i, tap);
        }
    }
}

const char *yk_lay_out_axis(Axis *axis)
{
    for (int i = 1; i < axis->count; i++)
        if (axis->first[i] < axis->first[i - 1])
            return "a horizontal axis runs backwards";
    if (axis->run || axis->bits == FINE_WEIGHT_BITS || axis->fetch)
        return NULL;
    if (axis->bits == WIDE_WEIGHT_BITS)
        axis->fetch = FETCH_EACH;
    else if (axis->taps <= 2 && axis->convex && spread(axis, 8) <= 7)
        axis->fetch = FETCH_EIGHT;
    else if (axis->taps <= 6 && spread(axis, 4) <= 6)
        axis->fetch = FETCH_FOUR;
    else
        axis->fetch = axis->taps <= 2 ? FETCH_PAIR : FETCH_EACH;
    const int taps_a_load = axis->fetch == FETCH_EACH ? 8 : 2, pixels = padded(axis->count);
    axis->loads = (axis->taps + taps_a_load - 1) / taps_a_load;
    axis->shuffles = calloc((size_t)pixels, 4);
    axis->factors = calloc((size_t)pixels, (size_t)axis->loads * taps_a_load * sizeof *axis->factors);
    if (!axis->shuffles || !axis->factors)
        return yk_no_memory;
    for (int i = 0; i < pixels; i++)
        lay_out_pixel(axis, i);
    return NULL;
}

const char *yk_lay_out_windows(Windows *windows, const Axis *axis, int step)
{
    enum { ZERO = 0x80 };
    const int last_start = axis->high * step - 15, pixels = padded(axis->count);
    int loads = 1;
    while (loads <= 4 && (spread(axis, 8 / loads) + axis->taps - 1) * step > 15)
        loads *= 2;
    if (loads > 4 || last_start < 0)
        return NULL;
    windows->starts = calloc((size_t)pixels / 8 * loads, sizeof *windows->starts);
    windows->shuffles = calloc((size_t)pixels * loads, 2);
    windows->coarse = calloc((size_t)pixels, 2);
    windows->fine = calloc((size_t)pixels, 2);
    if (!windows->starts || !windows->shuffles || !windows->coarse || !windows->fine)
        return yk_no_memory;
    windows->loads = loads;
    windows->halving = step == 1 && axis->taps == 2;
    memset(windows->shuffles, ZERO, (size_t)pixels * loads * 2);
    for (int i = 0; i < pixels; i++) {
        const int load = i / GROUP * loads + i % 8 * loads / 8;
        const int start = MIN(axis->first[i - i % (8 / loads)] * step, last_start);
        windows->starts[2 * load + i % GROUP / 8] = start;
        windows->halving &= axis->first[i] == axis->first[0] + 2 * i;
        for (int tap = 0; tap < axis->taps; tap++) {
            const int32_t weight = weight_at(axis, i, tap);
            windows->shuffles[2 * (load * GROUP + i % GROUP) + tap] =
                (uint8_t)((axis->first[i] + tap) * step - start);
            windows->coarse[2 * i + tap] = (uint8_t)(weight / 256);
            windows->fine[2 * i + tap] = (uint8_t)(weight % 256);
            windows->has_fine |= weight % 256 != 0;
        }
    }
    return NULL;
}
