/* Making the rows of a program that has stages, whose arithmetic is in floats.
 *
 * Its samples come from the integer scaler, or if 14 bits are too few for them, from the plainer one here.
 */
#include <string.h>

#include "rows.h"

static const float HUGE_SAMPLE = 1e30f; /* stands in for infinity, which a weight of zero would turn to NaN */

/* Codes come in the top of 16 bits. */
static void read_floats(float *out, const Strip *strip, int c, int row, int from, int count)
{
    const Source *source = &strip->quad->sources[c];
    const uint8_t *at = source->data + row * source->row_stride;
    const Place place = source->places[0];
    const ptrdiff_t step = source->step;
    if (source->floats) {
        for (int i = 0; i < count; i++) {
            float x;
            memcpy(&x, at + (from + i) * step + place.low, sizeof x);
            out[i] = x > HUGE_SAMPLE ? HUGE_SAMPLE : x < -HUGE_SAMPLE ? -HUGE_SAMPLE : x;
        }
    } else if (step == 2 && source->mask == 0xffff && place.low == 0 && place.high == 1) {
        strip->kernels->widen_words(out, at + 2 * (ptrdiff_t)from, count);
    } else {
        const int period = source->place_count;
        for (int i = 0, n = from; i < count; i++, n++)
            out[i] = (float)read_code(at + n / period * step, source->places[n % period], source->mask);
    }
}

INLINE bool any_nan(const float *row, int count)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found |= row[i] != row[i];
    return found;
}

/* Weighs source rows into `sums`. If some are NaN, it says so, and `totals` has the weight of the others. */
static bool weigh_down(const Strip *strip, int c, int row, int low, int count)
{
    const Axis *y = strip->quad->program->channels[c].y;
    const Source *source = &strip->quad->sources[c];
    float *in = strip->floats.read, *sums = strip->floats.sums, *totals = strip->floats.totals;
    float so_far = 0;
    bool holes = false;
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int tap = 0; tap < y->taps; tap++) {
        const float weight = (float)weight_at(y, row, tap) / (float)(1 << y->bits);
        if (weight == 0)
            continue;
        read_floats(in, strip, c, y->first[row] + tap, low, count);
        if (!holes && source->floats && any_nan(in, count)) {
            holes = true;
            for (int i = 0; i < count; i++)
                totals[i] = so_far;
        }
        for (int i = 0; !holes && i < count; i++)
            sums[i] += weight * in[i];
        for (int i = 0; holes && i < count; i++) {
            sums[i] += weight * (in[i] == in[i] ? in[i] : 0);
            totals[i] += in[i] == in[i] ? weight : 0;
        }
        so_far += weight;
    }
    return holes;
}

INLINE void weigh_across_taps(float *out, const float *in, const Axis *x, int taps, int from, int count)
{
    const int32_t *first = x->first + from, *weights = x->weights + (ptrdiff_t)from * taps;
    const float unit = 1 / (float)(1 << x->bits);
    for (int i = 0; i < count; i++, weights += taps) {
        float sum = 0;
        for (int tap = 0; tap < taps; tap++)
            sum += (float)weights[tap] * unit * in[first[i] - first[0] + tap];
        out[i] = sum;
    }
}

/* in[0] is sample x->first[from]. */
static void weigh_across(float *out, const float *in, const Axis *x, int from, int count)
{
    if (x->run)
        memcpy(out, in, (size_t)count * sizeof *out);
    else if (x->taps == 2)
        weigh_across_taps(out, in, x, 2, from, count);
    else
        weigh_across_taps(out, in, x, x->taps, from, count);
}

/* NaN taps are dropped. Returns whether there were any. */
static bool resample_floats(float *out, const Strip *strip, int c, int row)
{
    const Axis *x = strip->quad->program->channels[c].x;
    const int from = strip->from, count = strip->count;
    const int low = x->first[from], span = x->first[from + count - 1] + x->taps - low;
    const bool holes = weigh_down(strip, c, row, low, span);
    weigh_across(out, strip->floats.sums, x, from, count);
    if (holes) {
        float *totals = strip->floats.read;
        weigh_across(totals, strip->floats.totals, x, from, count);
        for (int i = 0; i < count; i++)
            out[i] /= totals[i] > 1e-6f ? totals[i] : 1e-6f;
    }
    return holes;
}

/* Gives the program's `missing` colour to each pixel whose nearest sample in this channel is NaN. */
static void mark_missing(uint32_t *pixels, const Strip *strip, int c, int row, int from, int count)
{
    const Program *program = strip->quad->program;
    const Source *source = &strip->quad->sources[c];
    const uint8_t *at =
        source->data + program->nearest[1]->first[row] * source->row_stride + source->places[0].low;
    for (int i = 0; i < count; i++) {
        float x;
        memcpy(&x, at + program->nearest[0]->first[from + i] * source->step, sizeof x);
        pixels[i] = x == x ? pixels[i] : program->missing;
    }
}

static void set_alpha(uint32_t *pixels, const float *samples, const Program *program, int count)
{
    const float opacity = (float)program->matrix.opacity;
    for (int i = 0; i < count; i++) {
        const float share = samples ? samples[i] * program->alpha_unit : 1;
        const float alpha = opacity * (share > 0 ? share < 1 ? share : 1 : 0);
        pixels[i] = (pixels[i] & 0xffffff) | (uint32_t)(alpha + 0.5f) << 24;
    }
}

/* Such a channel is read a block at a time, which leaves memory time to fetch the next. */
static bool is_unscaled(const Channel *channel)
{
    return channel->x->run && channel->y->taps == 1;
}

/* Fills a plane of the block, and says whether it holds NaN. */
static bool fill_plane(float *plane, const Strip *strip, int c, int row, int done, int count)
{
    const Channel *channel = &strip->quad->program->channels[c];
    memset(plane + count, 0, (size_t)(padded(count) - count) * sizeof *plane);
    if (!is_unscaled(channel)) {
        memcpy(plane, strip->floats.rows[c] + done, (size_t)count * sizeof *plane);
        return false;
    }
    read_floats(plane, strip, c, channel->y->first[row], channel->x->first[strip->from + done], count);
    return strip->quad->sources[c].floats && any_nan(plane, count);
}

void yk_make_staged_row(const Strip *strip, const Line lines[4], int row, Output out)
{
    const Program *program = strip->quad->program;
    const bool has_alpha = program->channels[ALPHA].x, gray = !program->channels[1].x;
    bool holes[4] = {false};
    _Alignas(64) Block block;
    for (int c = 0; c < 4 && !lines; c++)
        if (program->channels[c].x && !is_unscaled(&program->channels[c]))
            holes[c] = resample_floats(strip->floats.rows[c], strip, c, row);
    for (int done = 0; done < strip->count; done += STAGE_BLOCK) {
        const int count = MIN(STAGE_BLOCK, strip->count - done);
        for (int c = 0; c < 4; c++) {
            const int channel = gray && c != ALPHA ? 0 : c;
            if (!program->channels[channel].x || (channel != c && program->stays_gray))
                continue;
            if (lines)
                strip->kernels->widen_line(block.planes[c], lines[channel], done, count);
            else
                holes[channel] |= fill_plane(block.planes[c], strip, channel, row, done, count);
        }
        strip->kernels->run_stages(&block, program, count);
        if (has_alpha || program->matrix.opacity != 255)
            set_alpha(block.pixels, has_alpha ? block.planes[ALPHA] : NULL, program, count);
        for (int c = 0; c < 4; c++)
            if (holes[c])
                mark_missing(block.pixels, strip, c, row, strip->from + done, count);
        strip->kernels->swizzle(skip(out, done), (const uint8_t *)block.pixels, 4, IN_ORDER, count);
    }
}
