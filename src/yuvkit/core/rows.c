/* Making a quad's rows, by the shortest route that its program and its memory allow. */
#include "rows.h"

#include <stdlib.h>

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
                    y->bits,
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
    const Source *source = &strip->quad->sources[c];
    const Axis *x = strip->quad->program->channels[c].x;
    const int lead = lead_of(strip, c), from = strip->from - lead, count = padded(lead + strip->count);
    if (x->run) {
        strip->kernels->down(out, source, column, x->low + from, strip->count);
        return;
    }
    const int low = x->first[from];
    strip->kernels->down(strip->wide, source, column, low, x->first[from + count - 1] + x->taps - low);
    strip->kernels->across(out, strip->wide, x, from, count);
}

static void scale_waiting(Strip *strip)
{
    const int lead = strip->from % GROUP;
    if (strip->waiting.count)
        strip->kernels->across_bytes(&strip->waiting, strip->from - lead, padded(lead + strip->count));
    strip->waiting.count = 0;
}

/* Where one source row will be, scaled across, after `scale_waiting`. It never evicts `spare`. */
INLINE const int16_t *scaled_row(Strip *strip, int c, ptrdiff_t ahead, int index, int spare)
{
    static const int32_t whole = 1 << WEIGHT_BITS;
    const Channel *channel = &strip->quad->program->channels[c];
    const Source *source = &strip->quad->sources[c];
    const uint8_t *row = source->data + index * source->row_stride;
    int *held = strip->held[c];
    const int slot = held[0] == index ? 0 : held[1] == index ? 1 : held[0] == spare;
    int16_t *samples = strip->samples[c][slot];
    if (held[slot] == index)
        return samples + lead_of(strip, c);
    held[slot] = index;
    if (channel->windows->loads && strip->kernels->across_bytes && lies_in_bytes(strip->quad, c)) {
        ByteRows *waiting = &strip->waiting;
        if (waiting->count == 2 || waiting->windows != channel->windows)
            scale_waiting(strip);
        waiting->windows = channel->windows;
        waiting->ahead = ahead;
        waiting->in[waiting->count] = row + source->places[0].high;
        waiting->out[waiting->count++] = samples;
    } else {
        scale(strip, c, &(Column){row, &whole, 1, WEIGHT_BITS, 1, ahead}, samples);
    }
    return samples + lead_of(strip, c);
}

/* Two rows on: `across_bytes` prefetches for the next. Only a reduction reads enough to need it. */
static Later find_later(const Strip *strip, int row)
{
    const Program *program = strip->quad->program;
    Later later = {{NULL}, {0}};
    row = MIN(row + 2, program->height - 1);
    for (int k = 0; k < 4; k++) {
        const int c = program->channels[1].x ? MAX(0, k - 1) : 0;
        const Axis *x = program->channels[c].x, *y = program->channels[c].y;
        const Source *source = &strip->quad->sources[c];
        later.rows[k] = source_row(strip, c, row) + (k ? y->taps - 1 : 0) * source->row_stride +
                        x->first[strip->from] * source->step;
        later.steps[k / 2] = (x->first[MIN(32, x->count - 1)] - x->first[0]) * source->step;
    }
    return later;
}

INLINE void resample(Strip *strip, int c, int row, Line *line)
{
    int first;
    const Column column = find_column(strip, c, row, &first);
    if (strip->quad->program->channels[c].across_first) {
        line->above = scaled_row(strip, c, column.ahead, first, first + 1);
        line->below = column.taps == 2 ? scaled_row(strip, c, column.ahead, first + 1, first) : NULL;
        line->share = column.taps == 2 ? column.weights[1] : 0;
    } else {
        scale(strip, c, &column, strip->samples[c][0]);
        line->above = strip->samples[c][0] + lead_of(strip, c);
    }
}

static void make_scaled_rows(Strip *strip, int top, int rows, Output out, ptrdiff_t out_stride)
{
    const Program *program = strip->quad->program;
    Line lines[4] = {{0}};
    for (int y = 0; y < rows; y++) {
        for (int c = 0; c < 4; c++)
            if (program->channels[c].x)
                resample(strip, c, top + y, &lines[c]);
        scale_waiting(strip);
        if (program->channels[0].x && program->channels[0].y->high >= program->height)
            lines[0].later = find_later(strip, top + y);
        if (program->stage_count) {
            yk_make_staged_row(strip, lines, top + y, skip_rows(out, y, out_stride));
            continue;
        }
        /* Gray stands for all three. With no colour at all the gains are zero, and any line will do. */
        if (!program->channels[1].x)
            lines[0] = lines[1] = lines[2] = lines[program->channels[0].x ? 0 : ALPHA];
        strip->kernels->shade(skip_rows(out, y, out_stride), lines, &program->matrix, strip->count);
    }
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
    in.ahead = BATCH * advance(y, top) * sources->row_stride;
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
    if (strip->quad->program->precise) {
        for (int y = 0; y < rows; y++)
            yk_make_staged_row(strip, NULL, top + y, skip_rows(out, y, out_stride));
    } else if (strip->periodic) {
        strip->kernels->shade_periodic(out, out_stride, strip->quad,
                                       (Rect){strip->from, top, strip->count, rows});
    } else if (strip->layout) {
        for (int y = 0; y < rows;)
            y += make_repeated_rows(strip, top + y, y + 1 < rows, skip_rows(out, y, out_stride), out_stride);
    } else if (strip->quad->program->doubling) {
        make_doubled_rows(strip, top, rows, out, out_stride);
    } else if (strip->picks[0] >= 0) {
        for (int y = 0; y < rows; y++)
            make_swizzled_row(strip, top + y, skip_rows(out, y, out_stride));
    } else {
        make_scaled_rows(strip, top, rows, out, out_stride);
    }
}
