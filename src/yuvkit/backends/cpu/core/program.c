/* Checking a program, finding the shortcuts that it allows, and laying its weights out for vector code. */
#include <stdlib.h>
#include <string.h>

#include "core.h"

const char yk_no_memory[] = "out of memory";

static int padded(int count)
{
    return (count + GROUP - 1) / GROUP * GROUP;
}

static int32_t weight_at(const Axis *axis, int pixel, int tap)
{
    return tap >= 0 && tap < axis->taps ? axis->weights[(ptrdiff_t)pixel * axis->taps + tap] : 0;
}

static const char *measure(Axis *axis)
{
    const int64_t one = 1 << (axis->fine ? FINE_WEIGHT_BITS : WEIGHT_BITS);
    axis->low = MAX_SIDE;
    axis->convex = true;
    axis->run = axis->taps == 1;
    for (int i = 0; i < axis->count; i++) {
        int64_t sum = 0, swing = 0;
        if (axis->first[i] < 0 || axis->first[i] > MAX_SIDE - axis->taps)
            return "a tap is out of range";
        for (int tap = 0; tap < axis->taps; tap++) {
            sum += weight_at(axis, i, tap);
            swing += llabs((long long)weight_at(axis, i, tap));
        }
        /* Lanczos swings by 1.6. Within this bound no sum leaves its 16 or 32 bits. */
        if (sum != one || swing > one * 7 / 4)
            return "a pixel's weights do not sum to one, or swing too far";
        axis->low = MIN(axis->low, axis->first[i]);
        axis->high = MAX(axis->high, axis->first[i] + axis->taps - 1);
        axis->convex &= swing == one;
        axis->run &= axis->first[i] == axis->first[0] + i;
    }
    return NULL;
}

const char *yk_add_axis(Program *program, int count, int taps, bool fine, const int32_t *first,
                        const int32_t *weights)
{
    if (program->axis_count == 8 || count < 1 || count > MAX_SIDE || taps < 1 || taps > MAX_SIDE)
        return "an axis is empty, too long or one too many";
    Axis *axis = &program->axes[program->axis_count++];
    const size_t row_bytes = (size_t)taps * sizeof *weights;
    *axis = (Axis){.count = count, .taps = taps, .fine = fine};
    axis->first = calloc((size_t)padded(count), sizeof *first);
    axis->weights = calloc((size_t)padded(count), row_bytes);
    if (!axis->first || !axis->weights)
        return yk_no_memory;
    for (int i = 0; i < padded(count); i++) {
        const ptrdiff_t like = MIN(i, count - 1);
        axis->first[i] = first[like];
        memcpy(axis->weights + (ptrdiff_t)i * taps, weights + like * taps, row_bytes);
    }
    return measure(axis);
}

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
    } else if (axis->fetch == FETCH_EACH) { /* as [load][pixel of 8][half][tap] */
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

static const char *lay_out(Axis *axis)
{
    for (int i = 1; i < axis->count; i++)
        if (axis->first[i] < axis->first[i - 1])
            return "a horizontal axis runs backwards";
    if (axis->run || axis->fine || axis->fetch)
        return NULL;
    if (axis->taps <= 2 && axis->convex && spread(axis, 8) <= 7)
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

static bool within(int32_t value, int32_t least, int32_t most)
{
    return least <= value && value <= most;
}

/* The bounds are those within which 16-bit vector code cannot overflow. Every real matrix is inside them. */
static const char *find_shape(Matrix *m)
{
    bool diagonal = true, luma = m->gains[0][2] == 0 && m->gains[2][1] == 0;
    for (int c = 0; c < 3; c++) {
        for (int k = 0; k < 3; k++) {
            if (!within(m->gains[c][k], -65535, 65535))
                return "a colour gain is too large";
            diagonal &= c == k ? within(m->gains[c][k], -32767, 32767) : m->gains[c][k] == 0;
        }
        if (!within(m->biases[c], -32767, 32767))
            return "a colour offset is too large";
        luma &= m->gains[c][0] == m->gains[0][0] && m->biases[c] == m->biases[0];
    }
    if (!within(m->alpha_gain, 0, 32767) || !within(m->alpha_bias, 0, 32767) || !within(m->opacity, 0, 255))
        return "an opacity is out of range";
    luma &= within(m->gains[0][0], 0, 24576) && m->gains[0][0] % 4 == 0 && within(m->biases[0], 0, 8192);
    luma &= within(m->gains[0][1], 1, 40960) && within(m->gains[2][2], 1, 40960);
    luma &= abs(m->gains[1][1]) + abs(m->gains[1][2]) <= 32767;
    m->shape = diagonal ? MATRIX_DIAGONAL : luma ? MATRIX_LUMA : MATRIX_FULL;
    return NULL;
}

/* Whether `chroma` has exactly the weights that `shade_doubled` applies. */
static bool doubles(const Axis *luma, const Axis *chroma, Doubling doubling)
{
    const int32_t one = 1 << WEIGHT_BITS;
    for (int i = 0; i < luma->count; i++) {
        const int own = (luma->low + i) / 2, odd = (luma->low + i) % 2;
        const int other = MAX(chroma->low, MIN(chroma->high, odd ? own + 1 : own - 1));
        const int quarters = doubling == DOUBLE_CENTERED ? 1 : doubling == DOUBLE_COSITED && odd ? 2 : 0;
        const int32_t share = other == own ? 0 : quarters * one / 4;
        if (weight_at(chroma, i, own - chroma->first[i]) != one - share)
            return false;
        if (share && weight_at(chroma, i, other - chroma->first[i]) != share)
            return false;
    }
    return true;
}

static Doubling find_doubling(const Program *program)
{
    const Channel *c = program->channels;
    if (program->matrix.shape != MATRIX_LUMA || !c[1].x || c[1].x != c[2].x || c[ALPHA].x)
        return DOUBLE_NONE;
    if (!c[0].x->run || c[0].y->taps != 1 || c[1].x->fine || !c[1].x->convex || !c[1].y->convex ||
        !c[2].y->convex)
        return DOUBLE_NONE;
    for (int doubling = DOUBLE_REPEAT; doubling <= DOUBLE_CENTERED; doubling++)
        if (doubles(c[0].x, c[1].x, (Doubling)doubling))
            return (Doubling)doubling;
    return DOUBLE_NONE;
}

const char *yk_finish_program(Program *program)
{
    const Channel *channels = program->channels;
    const char *why = find_shape(&program->matrix);
    if (!channels[1].x != !channels[2].x || (channels[1].x && !channels[0].x))
        return "there must be three colour channels, one or none";
    for (int c = 0; c < 4 && !why; c++) {
        if (!channels[c].x)
            continue;
        if (!program->width) {
            program->width = channels[c].x->count;
            program->height = channels[c].y->count;
        }
        if (channels[c].x->count != program->width || channels[c].y->count != program->height)
            return "the channels differ in size";
        why = lay_out(&program->axes[channels[c].x - program->axes]);
    }
    if (!why)
        program->doubling = find_doubling(program);
    return why;
}

void yk_free_program(Program *program)
{
    for (int i = 0; i < program->axis_count; i++) {
        free(program->axes[i].first);
        free(program->axes[i].weights);
        free(program->axes[i].shuffles);
        free(program->axes[i].factors);
    }
}
