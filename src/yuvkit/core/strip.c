/* Setting a strip up: its scratch rows, and the shortcuts that its quad's memory allows. */
#include "rows.h"

enum { MARGIN = 32 }; /* samples before each row, which keep it aligned */

static size_t row_samples(int count)
{
    return (size_t)(MARGIN + count + 2 * GROUP + ROW_SLACK + 31) / 32 * 32;
}

static int widest_source(const Program *program)
{
    int widest = 0;
    for (int c = 0; c < 4; c++) {
        const Axis *x = program->channels[c].x;
        if (x)
            widest = MAX(widest, x->high - x->low + 1);
    }
    return widest;
}

size_t yk_strip_bytes(const Program *program)
{
    const size_t output = row_samples(MIN(program->width, STRIP)),
                 source = row_samples(widest_source(program));
    if (program->precise)
        return (4 * output + 3 * MAX(source, output)) * sizeof(float);
    return (8 * output + source) * sizeof(int16_t);
}

static void lay_out_floats(Strip *strip, float *next)
{
    const size_t output = row_samples(strip->count);
    const size_t wide = MAX(row_samples(widest_source(strip->quad->program)), output);
    for (int c = 0; c < 4; c++, next += output)
        strip->floats.rows[c] = next;
    strip->floats.read = next;
    strip->floats.sums = next + wide;
    strip->floats.totals = next + 2 * wide;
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
    if (program->stage_count || matrix->level_bits != LEVEL_BITS)
        return false;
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

static Layout find_layout(const Quad *quad, int from, int count)
{
    const Channel *channels = quad->program->channels;
    const Source *luma = &quad->sources[0], *u = &quad->sources[1], *v = &quad->sources[2];
    const int start = channels[0].x->low + from, end = start + count;
    if (channels[1].y->taps != 1 || start % 2 || count % 2 || count < 32 || luma->dense < end ||
        MIN(u->dense, v->dense) < end / 2 || u->step != v->step)
        return LAYOUT_OTHER;
    const bool bytes = luma->bytes && u->bytes && v->bytes;
    const bool paired =
        u->data == v->data && u->row_stride == v->row_stride && u->places[0].low != v->places[0].low;
    if (bytes && luma->step == 1)
        return u->step == 1 ? LAYOUT_PLANAR : u->step == 2 && paired ? LAYOUT_BYTE_PAIRS : LAYOUT_OTHER;
    if (luma->step != 2 || u->step != 4 || !paired)
        return LAYOUT_OTHER;
    if (bytes)
        return luma->data == u->data && luma->row_stride == u->row_stride && channels[0].y == channels[1].y
                   ? LAYOUT_PACKED
                   : LAYOUT_OTHER;
    for (int c = 0; c < 3; c++) {
        const Place place = quad->sources[c].places[0];
        if (place.up || place.low % 2 || place.high != place.low + 1 || quad->sources[c].mask != luma->mask)
            return LAYOUT_OTHER;
    }
    return LAYOUT_WORD_PAIRS;
}

void yk_start_strip(Strip *strip, const Kernels *kernels, const Quad *quad, int from, int count,
                    void *scratch)
{
    int16_t *next = (int16_t *)scratch + MARGIN;
    *strip = (Strip){.kernels = kernels, .quad = quad, .from = from, .count = count};
    for (int i = 0; i < 8; i++, next += row_samples(count)) {
        strip->samples[i / 2][i % 2] = next;
        strip->held[i / 2][i % 2] = -1;
    }
    strip->wide = next;
    if (quad->program->precise)
        lay_out_floats(strip, scratch);
    if (!find_picks(quad, strip->picks, from + count))
        strip->picks[0] = -1;
    strip->periodic = quad->program->reach && kernels->shade_periodic && lies_in_bytes(quad, 0) &&
                      lies_in_bytes(quad, 1) && lies_in_bytes(quad, 2);
    if (quad->program->doubling == DOUBLE_REPEAT && kernels->shade_repeated)
        strip->layout = find_layout(quad, from, count);
}
