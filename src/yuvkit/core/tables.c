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

/* Of the taps of PERIOD pixels from this one on. */
static Span span_at(const Axis *axis, int step, int pixel)
{
    const int low = axis->first[MIN(pixel, axis->count - 1)];
    const int high = axis->first[MIN(pixel + PERIOD, axis->count) - 1] + axis->taps - 1;
    return (Span){low * step, (high - low) * step + 1};
}

static int longest_span(const Axis *axis, int step)
{
    int most = 0;
    for (int i = 0; i < axis->count; i++)
        most = MAX(most, span_at(axis, step, i).length);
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
        if (axis->offsets)
            pick_samples(axis->offsets + 2 * i, axis->first[i], 1);
        axis->factors[i] = (int16_t)(-2 * weight_at(axis, i, 1)); /* negative, so that a whole one fits */
    } else if (axis->fetch == FETCH_EACH) {                       /* as [load][pixel of 8][half][tap] */
        for (int tap = 0; tap < 8 * axis->loads; tap++) {
            const ptrdiff_t vector = group * axis->loads + tap / 8 * GROUP + within % 8 * 2 + within / 8;
            axis->factors[8 * vector + tap % 8] = (int16_t)weight_at(axis, i, tap);
        }
    } else {
        if (axis->fetch == FETCH_FOUR)
            pick_samples(axis->shuffles + 4 * (group + slot), axis->first[i] - axis->first[i - i % 4], 2);
        if (axis->offsets)
            pick_samples(axis->offsets + 4 * (group + slot), axis->first[i], 2);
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
    /* The widest loops take two groups at once. */
    axis->factors = calloc((size_t)pixels + GROUP, (size_t)axis->loads * taps_a_load * sizeof *axis->factors);
    const bool near = axis->fetch == FETCH_EIGHT ? longest_span(axis, 1) <= 31 + axis->taps
                                                 : axis->fetch == FETCH_FOUR && spread(axis, GROUP) <= 30;
    axis->offsets = near ? calloc((size_t)pixels + GROUP, 4) : NULL;
    if (!axis->shuffles || !axis->factors || (near && !axis->offsets))
        return yk_no_memory;
    for (int i = 0; i < pixels; i++)
        lay_out_pixel(axis, i);
    return NULL;
}

int yk_find_reach(const Axis *axis, int step)
{
    const int most = longest_span(axis, step);
    return most <= 64 ? 64 : most <= 128 ? 128 : 0;
}

static uint8_t *lay_out_offsets(const Axis *axis, int step)
{
    uint8_t *offsets = calloc((size_t)axis->count + 2 * PERIOD, 2);
    for (int i = 0; offsets && i < axis->count; i++)
        for (int tap = 0; tap < axis->taps; tap++)
            offsets[2 * i + tap] = (uint8_t)((axis->first[i] + tap) * step);
    return offsets;
}

/* The samples that taps move on by, in the period at the axis's middle. */
static int advance_of(const Axis *axis)
{
    const int32_t *first = axis->first + (axis->count - PERIOD) / 2;
    return first[PERIOD] - first[0];
}

static bool repeats(const Axis *axis, int pixel)
{
    return axis->first[pixel + PERIOD] == axis->first[pixel] + advance_of(axis) &&
           weight_at(axis, pixel + PERIOD, 0) == weight_at(axis, pixel, 0);
}

void yk_narrow_to_repeats(const Axis *axis, int step, int reach, int *from, int *to)
{
    int low = (axis->count - PERIOD) / 2, high = low + PERIOD;
    while (low > *from && repeats(axis, low - 1))
        low--;
    while (high < *to && repeats(axis, high - PERIOD))
        high++;
    while (high >= PERIOD && axis->first[high - PERIOD] * step + reach > axis->high * step + 1)
        high--;
    *from = MAX(*from, low), *to = MIN(*to, high);
}

const char *yk_lay_out_period(Period *period, const Axis *axis, int step)
{
    const int pixels = axis->count + 2 * PERIOD;
    *period = (Period){advance_of(axis) * step, calloc((size_t)pixels, sizeof(Span)),
                       lay_out_offsets(axis, step), calloc((size_t)pixels, 2)};
    if (!period->spans || !period->offsets || !period->eighths)
        return yk_no_memory;
    for (int i = 0; i < pixels; i++)
        period->spans[i] = span_at(axis, step, i);
    for (int i = 0; i < 2 * axis->count; i++)
        period->eighths[i] = (uint8_t)(weight_at(axis, i / 2, i % 2) >> (WEIGHT_BITS - 3));
    return NULL;
}

static const char *lay_out_wide_windows(Windows *windows, const Axis *axis, int step)
{
    const int pixels = padded(axis->count), reach = yk_find_reach(axis, step);
    const int last_start = axis->high * step + 1 - reach;
    if (!reach || last_start < 0)
        return NULL;
    windows->wide_starts = calloc((size_t)pixels / GROUP, sizeof *windows->wide_starts);
    windows->offsets = lay_out_offsets(axis, step);
    if (!windows->wide_starts || !windows->offsets)
        return yk_no_memory;
    windows->reach = reach;
    for (int i = 0; i < pixels; i += GROUP)
        windows->wide_starts[i / GROUP] = MIN(axis->first[i] * step, last_start);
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
    windows->coarse = calloc((size_t)pixels + GROUP, 2);
    windows->fine = calloc((size_t)pixels + GROUP, 2);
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
    return lay_out_wide_windows(windows, axis, step);
}
