/* Checking a program, and finding the shortcuts that it allows. */
#include <stdlib.h>
#include <string.h>

#include "core.h"

const char yk_no_memory[] = "out of memory";

static const char *measure(Axis *axis)
{
    const int64_t one = 1 << axis->bits;
    axis->low = MAX_SIDE;
    axis->convex = true;
    axis->run = axis->taps == 1;
    for (int i = 0; i < axis->count; i++) {
        int64_t sum = 0, swing = 0;
        if (axis->first[i] < 0 || axis->first[i] > MAX_SIDE - axis->taps)
            return "a tap is out of range";
        for (int tap = 0; tap < axis->taps; tap++) {
            if (axis->bits != FINE_WEIGHT_BITS && weight_at(axis, i, tap) > INT16_MAX)
                return "a weight does not fit in a word";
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

const char *yk_add_axis(Program *program, int count, int taps, int bits, const int32_t *first,
                        const int32_t *weights)
{
    if (program->axis_count == MAX_AXES || count < 1 || count > MAX_SIDE || taps < 1 || taps > MAX_SIDE)
        return "an axis is empty, too long or one too many";
    if (bits != WEIGHT_BITS && bits != WIDE_WEIGHT_BITS && bits != FINE_WEIGHT_BITS)
        return "weights cannot have so many bits";
    Axis *axis = &program->axes[program->axis_count++];
    const size_t row_bytes = (size_t)taps * sizeof *weights;
    *axis = (Axis){.count = count, .taps = taps, .bits = bits};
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

static bool within(int32_t value, int32_t least, int32_t most)
{
    return least <= value && value <= most;
}

const char *yk_add_stage(Program *program, int kind, const float numbers[12], const void *table, int length)
{
    const bool looks_up = kind != STAGE_AFFINE && kind != STAGE_ROLL_OFF;
    if (program->stage_count == MAX_STAGES || !within(kind, STAGE_AFFINE, STAGE_COLOR_MAP))
        return "a stage is unknown or one too many";
    if (!within(length, looks_up, looks_up ? MAX_SIDE : 0))
        return "a stage's table is missing, unwanted or too long";
    Stage *stage = &program->stages[program->stage_count++];
    *stage = (Stage){.kind = (StageKind)kind, .last = length - 1};
    memcpy(stage->numbers, numbers, sizeof stage->numbers);
    if (!looks_up)
        return NULL;
    if (!(stage->table = malloc((size_t)length * sizeof *stage->table)))
        return yk_no_memory;
    memcpy(stage->table, table, (size_t)length * sizeof *stage->table);
    return NULL;
}

/* The bounds are those within which 16-bit vector code cannot overflow. program.py keeps inside them. */
static const char *find_shape(Matrix *m)
{
    bool diagonal = true, bounded = true, words = true, shared = true;
    for (int c = 0; c < 3; c++) {
        const int32_t *row = m->gains[c];
        for (int k = 0; k < 3; k++) {
            if (!within(row[k], -65535, 65535))
                return "a colour gain is too large";
            shared &= row[k] % 4 == 0;
            words &= within(row[k], -32767, 32767);
            diagonal &= c == k || row[k] == 0;
        }
        if (!within(m->biases[c], -32767, 32767))
            return "a colour offset is too large";
        shared &= row[0] == m->gains[0][0] && m->biases[c] == m->biases[0];
        bounded &= abs(row[0]) <= 24576 && abs(m->biases[c]) <= 13000 && abs(row[1]) + abs(row[2]) <= 40960;
    }
    if (!within(m->alpha_gain, 0, 32767) || !within(m->alpha_bias, 0, 32767) || !within(m->opacity, 0, 255))
        return "an opacity is out of range";
    if (!within(m->level_bits, 2, LEVEL_BITS))
        return "levels cannot have so many fraction bits";
    const bool luma = m->gains[0][2] == 0 && m->gains[2][1] == 0 && m->gains[0][1] >= 0 &&
                      m->gains[2][2] >= 0 && abs(m->gains[1][1]) + abs(m->gains[1][2]) <= 32767;
    if (diagonal && words)
        m->shape = MATRIX_DIAGONAL;
    else if (bounded && shared && luma && m->level_bits == LEVEL_BITS)
        m->shape = MATRIX_LUMA;
    else
        m->shape = !bounded || !words ? MATRIX_ANY : shared ? MATRIX_CROSSED : MATRIX_FULL;
    return NULL;
}

static bool stays_gray(const Program *program)
{
    bool gray = !program->channels[1].x;
    for (const Stage *stage = program->stages; stage < program->stages + program->stage_count; stage++) {
        const float *n = stage->numbers;
        gray &= stage->kind != STAGE_GAIN && stage->kind != STAGE_ROLL_OFF;
        for (int i = 4; stage->kind == STAGE_AFFINE && i < 12; i++)
            gray &= n[i] == n[i % 4];
    }
    return gray;
}

static const char *find_levels(Stage *stage)
{
    if (!(stage->levels = calloc((size_t)stage->last + 2, sizeof *stage->levels)))
        return yk_no_memory;
    for (int i = 0; i <= stage->last; i++) {
        float x;
        memcpy(&x, stage->table + i, sizeof x);
        stage->levels[i + 1] = (uint8_t)((x > 0 ? MIN(x, 1) : 0) * 255 + 0.5f);
    }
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

/* Whether it is opaque Y'CbCr that a matrix alone takes to pixels, as every shortcut needs. */
static bool is_plain_ycbcr(const Program *program)
{
    const Channel *c = program->channels;
    return program->matrix.shape >= MATRIX_LUMA && !program->stage_count && c[1].x && c[1].x == c[2].x &&
           c[1].y == c[2].y && !c[ALPHA].x;
}

static Doubling find_doubling(const Program *program)
{
    const Channel *c = program->channels;
    if (!is_plain_ycbcr(program))
        return DOUBLE_NONE;
    if (!c[0].x->run || c[0].y->taps != 1 || c[1].x->bits != WEIGHT_BITS || !c[1].x->convex ||
        !c[1].y->convex)
        return DOUBLE_NONE;
    if (c[0].component.place_count > 1 || c[0].component.step > (c[0].component.depth > 8 ? 1 : 2))
        return DOUBLE_NONE; /* vector code could not read such luma as it goes */
    for (int doubling = DOUBLE_REPEAT; doubling <= DOUBLE_CENTERED; doubling++)
        if (doubles(c[0].x, c[1].x, (Doubling)doubling))
            return (Doubling)doubling;
    return DOUBLE_NONE;
}

static bool is_narrow(const Axis *axis)
{
    return axis->taps <= 2 && axis->convex && axis->bits == WEIGHT_BITS;
}

static bool is_in_eighths(const Axis *axis)
{
    bool whole = is_narrow(axis);
    for (int i = 0; whole && i < axis->count; i++)
        whole = weight_at(axis, i, 0) % (1 << (WEIGHT_BITS - 3)) == 0;
    return whole;
}

static const char *find_periods(Program *program)
{
    const Channel *c = program->channels;
    const char *why = NULL;
    if (!is_plain_ycbcr(program) || program->width < 8 * PERIOD || c[1].component.step != c[2].component.step)
        return NULL;
    for (int i = 0; i < 3; i++)
        if (c[i].component.depth != 8 || !within(c[i].component.step, 1, 4) || !is_in_eighths(c[i].x) ||
            !is_in_eighths(c[i].y))
            return NULL;
    const int luma = yk_find_reach(c[0].x, c[0].component.step),
              chroma = yk_find_reach(c[1].x, c[1].component.step);
    program->periodic_to = program->width;
    for (int i = 0; i < 2; i++)
        yk_narrow_to_repeats(c[i].x, c[i].component.step, MAX(luma, chroma), &program->periodic_from,
                             &program->periodic_to);
    if (!luma || !chroma || 2 * (program->periodic_to - program->periodic_from) < program->width)
        return NULL;
    program->reach = MAX(luma, chroma);
    for (int i = 0; i < 2 && !why; i++)
        why = yk_lay_out_period(&program->periods[i], c[i].x, c[i].component.step);
    return why;
}

/* Going across first pays where it can read bytes as they lie, or where output rows share source rows. */
static const char *choose_order(Program *program, int c)
{
    Channel *channel = &program->channels[c];
    const Component *component = &channel->component;
    const Axis *x = channel->x, *y = channel->y;
    channel->windows = &program->windows[c];
    channel->across_first =
        is_narrow(x) && is_narrow(y) && (component->depth == 8 || y->high - y->low < y->count);
    if (!channel->across_first || x->run || component->depth != 8 || !within(component->step, 1, 4))
        return NULL;
    for (const Channel *other = program->channels; other < channel; other++) {
        if (other->x == x && other->component.step == component->step && other->windows->loads) {
            channel->windows = other->windows;
            return NULL;
        }
    }
    return yk_lay_out_windows(&program->windows[c], x, component->step);
}

const char *yk_finish_program(Program *program)
{
    const Channel *channels = program->channels;
    const char *why = find_shape(&program->matrix);
    if (!channels[1].x != !channels[2].x || (channels[1].x && !channels[0].x))
        return "there must be three colour channels, one or none";
    if (program->stage_count ? !channels[0].x : program->precise)
        return "stages need a colour channel, and a precise program needs stages";
    program->stays_gray = stays_gray(program);
    if (!why && program->stage_count && program->stages[program->stage_count - 1].kind == STAGE_ROOT_CURVE)
        why = find_levels(&program->stages[program->stage_count - 1]);
    for (int c = 0; c < 4 && !why; c++) {
        if (!channels[c].x)
            continue;
        if (!program->width) {
            program->width = channels[c].x->count;
            program->height = channels[c].y->count;
        }
        if (channels[c].x->count != program->width || channels[c].y->count != program->height)
            return "the channels differ in size";
        why = yk_lay_out_axis(&program->axes[channels[c].x - program->axes]);
    }
    if (!why)
        program->doubling = find_doubling(program);
    for (int c = 0; c < 4 && !why && !program->doubling; c++)
        why = channels[c].x ? choose_order(program, c) : NULL;
    return why ? why : find_periods(program);
}

void yk_free_program(Program *program)
{
    for (int i = 0; i < program->axis_count; i++) {
        free(program->axes[i].first);
        free(program->axes[i].weights);
        free(program->axes[i].shuffles);
        free(program->axes[i].factors);
        free(program->axes[i].offsets);
    }
    for (int c = 0; c < 4; c++) {
        free(program->windows[c].starts);
        free(program->windows[c].shuffles);
        free(program->windows[c].coarse);
        free(program->windows[c].fine);
        free(program->windows[c].wide_starts);
        free(program->windows[c].offsets);
    }
    for (int i = 0; i < 2; i++) {
        free(program->periods[i].spans);
        free(program->periods[i].offsets);
        free(program->periods[i].eighths);
    }
    for (int i = 0; i < program->stage_count; i++) {
        free(program->stages[i].table);
        free(program->stages[i].levels);
    }
}
