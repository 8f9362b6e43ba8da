/* Making a quad's rows, by the shortest route that its program and its memory allow. */
#include "rows.h"

#include <stdlib.h>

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
    return (8 * row_samples(MIN(program->width, STRIP)) + row_samples(widest)) * sizeof(int16_t);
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
    if (!find_picks(quad, strip->picks, from + count))
        strip->picks[0] = -1;
    if (quad->program->doubling == DOUBLE_REPEAT && kernels->shade_repeated)
        strip->layout = find_layout(quad, from, count);
}

static const uint8_t *source_row(const Strip *strip, int c, int row)
{
    const Source *source = &strip->quad->sources[c];
    return source->data + strip->quad->program->channels[c].y->first[row] * source->row_stride;
}

/* In source rows, from this output row's to those of the next that has others. */
INLINE int advance(const Axis *y, int row)
{
    const int step = y->first[MIN(row + 1, y->count - 1)] - y->first[row];
    return step ? step : y->first[0] <= y->first[y->count - 1] ? 1 : -1;
}

/* Sets `first` to the index of the column's first row. */
INLINE Column find_column(const Strip *strip, int c, int row, int *first)
{
    const Axis *y = strip->quad->program->channels[c].y;
    const Source *source = &strip->quad->sources[c];
    const int32_t *weights = y->weights + (ptrdiff_t)row * y->taps;
    const int step = advance(y, row);
    int taps = y->taps;
    for (*first = y->first[row]; weights[0] == 0; weights++, taps--)
        ++*first;
    while (weights[taps - 1] == 0)
        taps--;
    return (Column){source->data + *first * source->row_stride,
                    weights,
                    taps,
                    y->fine,
                    MIN(taps, abs(step)),
                    step * source->row_stride};
}

/* Scaling starts at a whole group, so a row of samples may have this many before the strip's first. */
static int lead_of(const Strip *strip, int c)
{
    return strip->quad->program->channels[c].x->run ? 0 : strip->from % GROUP;
}

static void scale(const Strip *strip, int c, const Column *column, int16_t *out)
{
    const Kernels *kernels = strip->kernels;
    const Channel *channel = &strip->quad->program->channels[c];
    const Source *source = &strip->quad->sources[c];
    const Axis *x = channel->x;
    const int lead = lead_of(strip, c), from = strip->from - lead, count = padded(lead + strip->count);
    if (x->run) {
        kernels->down(out, source, column, x->low + from, strip->count);
    } else if (channel->windows->loads && kernels->across_bytes && source->bytes &&
               source->step == channel->component.step) {
        kernels->across_bytes(out, column->row + source->places[0].high, column->ahead, channel->windows,
                              from, count);
    } else {
        const int low = x->first[from];
        kernels->down(strip->wide, source, column, low, x->first[from + count - 1] + x->taps - low);
        kernels->across(out, strip->wide, x, from, count);
    }
}

/* One source row, scaled across, without evicting the row `spare`. */
INLINE const int16_t *scaled_row(Strip *strip, int c, ptrdiff_t ahead, int index, int spare)
{
    static const int32_t whole = 1 << WEIGHT_BITS;
    const Source *source = &strip->quad->sources[c];
    int *held = strip->held[c];
    const int slot = held[0] == index ? 0 : held[1] == index ? 1 : held[0] == spare;
    if (held[slot] != index) {
        const Column column = {source->data + index * source->row_stride, &whole, 1, false, 1, ahead};
        scale(strip, c, &column, strip->samples[c][slot]);
        held[slot] = index;
    }
    return strip->samples[c][slot] + lead_of(strip, c);
}

INLINE Line resample(Strip *strip, int c, int row)
{
    int first;
    const Column column = find_column(strip, c, row, &first);
    if (!strip->quad->program->channels[c].across_first) {
        scale(strip, c, &column, strip->samples[c][0]);
        return (Line){.above = strip->samples[c][0] + lead_of(strip, c)};
    }
    Line line = {.above = scaled_row(strip, c, column.ahead, first, first + 1)};
    if (column.taps == 2) {
        line.below = scaled_row(strip, c, column.ahead, first + 1, first);
        line.share = column.weights[1];
    }
    return line;
}

static void make_scaled_row(Strip *strip, int row, Output out)
{
    const Program *program = strip->quad->program;
    Line lines[4] = {{0}};
    for (int c = 0; c < 4; c++)
        if (program->channels[c].x)
            lines[c] = resample(strip, c, row);
    /* Gray stands for all three. With no colour at all the gains are zero, and any line will do. */
    if (!lines[1].above)
        lines[0] = lines[1] = lines[2] = lines[0].above ? lines[0] : lines[ALPHA];
    strip->kernels->shade(out, lines, &program->matrix, strip->count);
}

static void make_doubled_rows(const Strip *strip, int top, int rows, Output out, ptrdiff_t out_stride)
{
    const Program *program = strip->quad->program;
    const Source *sources = strip->quad->sources;
    const Axis *x = program->channels[1].x, *y = program->channels[0].y;
    const int from = program->channels[0].x->low + strip->from;
    const int start = from / 2, end = (from + strip->count - 1) / 2;
    const int low = MAX(start - 1, x->low), high = MIN(end + 1, x->high);
    const int direction = advance(program->channels[1].y, top);
    Doubled in = {.luma = sources, .doubling = program->doubling, .from = from, .out_stride = out_stride};
    in.ahead = advance(y, top) * sources->row_stride;
    /* The strip's eight rows of samples serve as a ring of BATCH pairs, in which item 0 is sample `low`. */
    for (int row = top, first, held = -1, slot = 0; row < top + rows; row++) {
        Column column = find_column(strip, 1, row, &first);
        const bool fresh = column.taps > 1 || first != held;
        held = column.taps == 1 ? first : -1;
        slot = (slot + fresh) & (BATCH - 1);
        for (int c = 0; c < 2; c++) {
            column.row = sources[c + 1].data + first * sources[c + 1].row_stride;
            column.ahead = 2 * direction * sources[c + 1].row_stride;
            if (fresh)
                strip->kernels->down(strip->samples[slot][c], &sources[c + 1], &column, low, high - low + 1);
            in.chroma[in.rows][c] = strip->samples[slot][c] + (start - low);
        }
        in.luma_rows[in.rows++] = sources->data + y->first[row] * sources->row_stride;
        if (in.rows < BATCH && row + 1 < top + rows)
            continue;
        for (int i = 0; i < in.rows; i++) {
            for (int c = 0; c < 2; c++) { /* past the clamp, chroma repeats its edge */
                int16_t *samples = strip->samples[(slot - i) & (BATCH - 1)][c];
                samples[-1] = samples[0];
                samples[high - low + 1] = samples[high - low];
            }
        }
        strip->kernels->shade_doubled(skip_rows(out, row + 1 - in.rows - top, out_stride), &in,
                                      &program->matrix, strip->count);
        in.rows = 0;
    }
}

/* Makes this row, and the next too if `two` may be made and they share their chroma. Returns how many. */
static int make_repeated_rows(const Strip *strip, int row, bool two, Output out, ptrdiff_t out_stride)
{
    const Channel *channels = strip->quad->program->channels;
    const Source *sources = strip->quad->sources;
    const int from = channels[0].x->low + strip->from;
    Repeated in = {.layout = strip->layout, .sources = sources};
    in.rows = two && in.layout != LAYOUT_PACKED && channels[1].y->first[row + 1] == channels[1].y->first[row]
                  ? 2
                  : 1;
    for (int i = 0; i < 2; i++) {
        in.luma[i] = source_row(strip, 0, row + i % in.rows) + from * sources[0].step;
        in.chroma[i] = source_row(strip, 1 + i, row) + from / 2 * sources[1].step;
    }
    in.luma_ahead = in.rows * advance(channels[0].y, row) * sources[0].row_stride;
    in.chroma_ahead = advance(channels[1].y, row) * sources[1].row_stride;
    strip->kernels->shade_repeated(out, out_stride, &in, &strip->quad->program->matrix, strip->count);
    return in.rows;
}

static void make_swizzled_row(const Strip *strip, int row, Output out)
{
    const int step = (int)strip->quad->sources[0].step;
    const int from = strip->quad->program->channels[0].x->low + strip->from;
    strip->kernels->swizzle(out, source_row(strip, 0, row) + from * step, step, strip->picks, strip->count);
}

void yk_make_rows(Strip *strip, int top, int rows, Output out, ptrdiff_t out_stride)
{
    if (strip->quad->program->doubling && !strip->layout) {
        make_doubled_rows(strip, top, rows, out, out_stride);
        return;
    }
    for (int y = 0; y < rows; y++) {
        const Output row = skip_rows(out, y, out_stride);
        if (strip->layout)
            y += make_repeated_rows(strip, top + y, y + 1 < rows, row, out_stride) - 1;
        else if (strip->picks[0] >= 0)
            make_swizzled_row(strip, top + y, row);
        else
            make_scaled_row(strip, top + y, row);
    }
}
