/* Making a quad's rows, by the shortest route that its program and its memory allow. */
#include "rows.h"

enum { MARGIN = 32 }; /* samples before each row, which keep it aligned */

static size_t row_samples(int count)
{
    return (size_t)(MARGIN + count + 2 * GROUP + ROW_SLACK + 31) / 32 * 32;
}

size_t yk_strip_bytes(const Program *program)
{
    int widest = 0;
    for (int c = 0; c < 4; c++) {
        const Axis *x = program->channels[c].x;
        if (x)
            widest = MAX(widest, x->high - x->low + 1);
    }
    return (4 * row_samples(MIN(program->width, STRIP)) + row_samples(widest)) * sizeof(int16_t);
}

static bool passes_through(int32_t gain, int32_t bias)
{
    return gain == 1 << (GAIN_BITS - 1) && bias == (128 << LEVEL_BITS) + (1 << (LEVEL_BITS - 1));
}

/* Whether the pixels are packed bytes that only need a new order. */
static bool find_picks(const Quad *quad, int picks[4], int end)
{
    const Program *program = quad->program;
    const Matrix *matrix = &program->matrix;
    const Channel *channels = program->channels;
    const Source *lead = &quad->sources[0];
    if (matrix->shape != MATRIX_DIAGONAL || matrix->opacity != 255 || !channels[1].x || !channels[0].x->run ||
        channels[0].y->taps != 1 || lead->step < 3 || lead->step > 4)
        return false;
    picks[ALPHA] = -1;
    for (int c = 0; c < 4 && channels[c].x; c++) {
        const Source *source = &quad->sources[c];
        if (channels[c].x != channels[0].x || channels[c].y != channels[0].y ||
            channels[c].component.plane != channels[0].component.plane || source->step != lead->step ||
            !source->bytes || source->dense < channels[0].x->low + end)
            return false;
        if (c == ALPHA ? !passes_through(matrix->alpha_gain, matrix->alpha_bias)
                       : !passes_through(matrix->gains[c][c], matrix->biases[c]))
            return false;
        picks[c] = (int)source->places[0].high;
    }
    return true;
}

void yk_start_strip(Strip *strip, const Kernels *kernels, const Quad *quad, int from, int count, void *scratch)
{
    int16_t *next = (int16_t *)scratch + MARGIN;
    *strip = (Strip){.kernels = kernels, .quad = quad, .from = from, .count = count};
    for (int c = 0; c < 4; c++, next += row_samples(count)) {
        strip->samples[c] = next;
        strip->held[c] = -1;
    }
    strip->wide = next;
    if (!find_picks(quad, strip->picks, from + count))
        strip->picks[0] = -1;
}

static const uint8_t *source_row(const Strip *strip, int c, int row)
{
    const Source *source = &strip->quad->sources[c];
    return source->data + strip->quad->program->channels[c].y->first[row] * source->row_stride;
}

/* False if the channel's samples are still those of this row. */
static bool find_column(Strip *strip, int c, int row, Column *column)
{
    const Axis *y = strip->quad->program->channels[c].y;
    const Source *source = &strip->quad->sources[c];
    const int32_t *weights = y->weights + (ptrdiff_t)row * y->taps;
    int first = y->first[row], taps = y->taps;
    for (; weights[0] == 0; weights++, taps--)
        first++;
    while (weights[taps - 1] == 0)
        taps--;
    if (taps == 1 && strip->held[c] == first)
        return false;
    strip->held[c] = taps == 1 ? first : -1;
    *column = (Column){source->data + first * source->row_stride, weights, taps, y->fine};
    return true;
}

static const int16_t *resample(Strip *strip, int c, int row)
{
    const Axis *x = strip->quad->program->channels[c].x;
    const Source *source = &strip->quad->sources[c];
    const int lead = x->run ? 0 : strip->from % GROUP, from = strip->from - lead;
    Column column;
    if (find_column(strip, c, row, &column)) {
        if (x->run) {
            strip->kernels->down(strip->samples[c], source, &column, x->low + from, strip->count);
        } else {
            const int count = (lead + strip->count + GROUP - 1) / GROUP * GROUP, low = x->first[from];
            strip->kernels->down(strip->wide, source, &column, low, x->first[from + count - 1] + x->taps - low);
            strip->kernels->across(strip->samples[c], strip->wide, x, from, count);
        }
    }
    return strip->samples[c] + lead;
}

static void make_doubled_row(Strip *strip, int row, Output out)
{
    const Program *program = strip->quad->program;
    const Axis *x = program->channels[1].x;
    const int from = program->channels[0].x->low + strip->from;
    const int start = from / 2, end = (from + strip->count - 1) / 2;
    const int low = MAX(start - 1, x->low), high = MIN(end + 1, x->high);
    const Doubled in = {&strip->quad->sources[0], source_row(strip, 0, row), from,
                        {strip->samples[1], strip->samples[2]}, program->doubling};
    for (int c = 1; c < 3; c++) {
        int16_t *samples = strip->samples[c];
        Column column;
        if (!find_column(strip, c, row, &column))
            continue;
        strip->kernels->down(samples + (low - start), &strip->quad->sources[c], &column, low, high - low + 1);
        if (low == start)
            samples[-1] = samples[0];
        if (high == end)
            samples[end - start + 1] = samples[end - start];
    }
    strip->kernels->shade_doubled(out, &in, &program->matrix, strip->count);
}

void yk_make_row(Strip *strip, int row, Output out)
{
    const Program *program = strip->quad->program;
    const Channel *channels = program->channels;
    if (program->doubling) {
        make_doubled_row(strip, row, out);
    } else if (strip->picks[0] >= 0) {
        const int step = (int)strip->quad->sources[0].step;
        const uint8_t *in = source_row(strip, 0, row) + (channels[0].x->low + strip->from) * step;
        strip->kernels->swizzle(out, in, step, strip->picks, strip->count);
    } else {
        const int16_t *rows[4];
        for (int c = 0; c < 4; c++)
            rows[c] = channels[c].x ? resample(strip, c, row) : NULL;
        /* Gray stands for all three. With no colour at all the gains are zero, and any row will do. */
        if (!rows[1])
            rows[0] = rows[1] = rows[2] = rows[0] ? rows[0] : rows[ALPHA];
        strip->kernels->shade(out, rows, &program->matrix, strip->count);
    }
}
