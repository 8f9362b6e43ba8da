/* One row of any pass, in float32. */
#include <string.h>

#include "output.h"

/* Columns of the source, as if they were its rows. One at a time, since each may have its own place. */
static void down_transposed(float *out, const Source *source, Rows rows, int from, int count,
                            Scratch *scratch)
{
    float *more = scratch->spare;
    for (int tap = 0; tap < rows.taps; tap++) {
        const int column = rows.first + tap, period = source->place_count;
        Source turned = *source;
        turned.data += column / period * source->step;
        turned.step = source->row_stride;
        turned.places[0] = source->places[column % period];
        turned.place_count = 1;
        turned.dense = 0;
        scratch->kernels->down(tap ? more : out, &turned, (Rows){0, 1, rows.weights + tap}, from, count);
        for (int i = 0; tap && i < count; i++)
            out[i] += more[i];
    }
}

static void sample(float *out, const Bound *bound, int index, int y, Scratch *scratch)
{
    const OutputKernels *kernels = scratch->kernels;
    const Pass *pass = bound->pass;
    const Input *input = &pass->inputs[index];
    const Source *source = &bound->sources[index];
    const Pairs *pairs = &input->pairs;
    const Rows rows = rows_of(input->y, y - pass->rect.y, bound->source_top);
    if (kernels->both && rows.taps <= 2 && pairs_fit(pairs, source)) {
        kernels->both(out, source, rows, pairs, pass->rect.width);
        return;
    }
    const int from = input->x->low, count = input->x->high - from;
    float *row = input->x->run ? out : scratch->wide;
    if (pass->transposed)
        down_transposed(row, source, rows, from, count, scratch);
    else
        kernels->down(row, source, rows, from, count);
    memset(row + count, 0, BLOCK * sizeof *row); /* taps with no weight still read these */
    if (!input->x->run)
        kernels->across(out, row, input->x);
}

/* The input that a result simply is, or NULL. Packing clips it. */
static float *unchanged(const Pass *pass, const Result *result, Scratch *scratch)
{
    float *found = NULL;
    const Mix *mix = &result->mix;
    if (result->floating || pass->blend != BLEND_NONE || mix->bias != 0 || mix->low > 0 ||
        mix->high < (float)((1 << result->component.depth) - 1))
        return NULL;
    for (int i = 0; i < pass->input_count; i++) {
        if (mix->gains[i] != 0 && (found || mix->gains[i] != 1))
            return NULL;
        found = mix->gains[i] != 0 ? scratch->inputs[i] : found;
    }
    return found;
}

static void blend(float *restrict values, const Bound *bound, int index, int y, Scratch *scratch)
{
    const Pass *pass = bound->pass;
    const float *restrict alpha = scratch->spare;
    const int count = pass->rect.width;
    if (pass->blend == BLEND_STRAIGHT) {
        const float below = pass->results[index].background;
        for (int i = 0; i < count; i++)
            values[i] = below + alpha[i] * (values[i] - below);
    } else {
        const float one = 1, *below = scratch->wide;
        const Rows row = {y - bound->target_top, 1, &one};
        scratch->kernels->down(scratch->wide, &bound->targets[index], row, pass->rect.x, count);
        for (int i = 0; i < count; i++)
            values[i] += below[i] * alpha[i];
    }
}

INLINE void scatter(uint8_t *out, ptrdiff_t step, const void *in, size_t bytes, int count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        memcpy(out + i * step, (const uint8_t *)in + i * (ptrdiff_t)bytes, bytes);
}

static void store_floats(const Bound *bound, int index, int y, const float *values, Scratch *scratch)
{
    const Rect rect = bound->pass->rect;
    const ptrdiff_t step = bound->targets[index].step;
    const int bytes = bound->pass->results[index].component.depth / 8;
    uint8_t *out = target_row(bound, index, y) + rect.x * step;
    const void *words = values;
    if (bytes == 2) {
        scratch->kernels->to_half((uint16_t *)scratch->spare, values, rect.width);
        words = scratch->spare;
    }
    if (step == bytes)
        scratch->kernels->emit(out, words, (size_t)rect.width * (size_t)bytes, (Hints){0, bound->stream});
    else if (bytes == 2)
        scatter(out, step, words, 2, rect.width);
    else
        scatter(out, step, words, 4, rect.width);
}

/* Leaves every other bit of the plane as it is. */
static void store_codes(const Bound *bound, int index, int y, const float *values, Scratch *scratch)
{
    const Source *target = &bound->targets[index];
    const Rect rect = bound->pass->rect;
    const int depth = bound->pass->results[index].component.depth, period = target->place_count;
    const ptrdiff_t step = target->step;
    const Packing packing = {1, target->bytes ? 1 : 2, {values}, {(float)((1 << depth) - 1)}, {0}, false};
    const uint16_t *codes = (const uint16_t *)scratch->spare;
    uint8_t *row = target_row(bound, index, y);
    scratch->kernels->pack((uint8_t *)scratch->spare, &packing, rect.width);
    if (target->bytes) {
        scatter(row + rect.x * step + target->places[0].low, step, codes, 1, rect.width);
        return;
    }
    for (int phase = 0; phase < period; phase++) {
        const Place place = target->places[(rect.x + phase) % period];
        const unsigned kept = ~(target->mask >> place.up), shift = (unsigned)(16 - depth - place.up);
        uint8_t *at = row + (rect.x + phase) / period * step;
        for (int i = phase; i < rect.width; i += period, at += step) {
            const unsigned bits = (unsigned)codes[i] << shift;
            at[place.low] = (uint8_t)((at[place.low] & kept) | bits);
            at[place.high] = (uint8_t)((at[place.high] & kept >> 8) | bits >> 8);
        }
    }
}

/* Whether the results in the plane of this one make up whole words; if so, how. */
static bool find_packing(Packing *packing, const Bound *bound, int index, int end,
                         const float *const values[])
{
    const Pass *pass = bound->pass;
    const Source *first = &bound->targets[index];
    const int plane = pass->results[index].component.plane;
    const Grid *grid = bound->planes[index];
    if (!pass->results[index].owner || first->step > 4 || grid->column_stride != grid->item_bytes ||
        (grid->big_endian && grid->item_bytes != 2))
        return false;
    *packing = (Packing){.bytes = (int)first->step, .swapped = grid->big_endian};
    for (int i = 0; i < pass->result_count; i++) {
        const Source *target = &bound->targets[i];
        const int depth = pass->results[i].component.depth;
        if (pass->results[i].component.plane != plane)
            continue;
        if (pass->results[i].floating || target->step != first->step || target->dense < end)
            return false;
        const int top_byte = (int)target->places[0].high ^ packing->swapped;
        packing->values[packing->count] = values[i];
        packing->most[packing->count] = (float)((1 << depth) - 1);
        packing->shifts[packing->count++] = 8 * top_byte + 8 - target->places[0].up - depth;
    }
    return true;
}

/* The target's row, if `mix` can write it in whole vectors, as it would a scratch row; or else NULL. */
static float *floats_in_target(const Bound *bound, int index, int y)
{
    const Pass *pass = bound->pass;
    const Source *target = &bound->targets[index];
    uint8_t *row = target_row(bound, index, y) + pass->rect.x * target->step;
    const bool fits = pass->results[index].component.depth == FLOAT_DEPTH && target->step == sizeof(float) &&
                      (uintptr_t)row % sizeof(float) == 0 && pass->rect.width % 16 == 0;
    return fits && pass->blend == BLEND_NONE ? (float *)row : NULL;
}

void yk_float_row(const Bound *bound, int y, Scratch *scratch)
{
    const Pass *pass = bound->pass;
    const OutputKernels *kernels = scratch->kernels;
    const Rect rect = pass->rect;
    const float *values[MAX_PARTS];
    for (int i = 0; i < pass->input_count; i++)
        sample(scratch->inputs[i], bound, i, y, scratch);
    if (pass->blend != BLEND_NONE) {
        float *const *alpha = &scratch->inputs[pass->input_count - 1];
        kernels->mix(scratch->spare, alpha, 1, &(Mix){{pass->alpha_gain}, 0, 0, 1}, rect.width, (Hints){0});
    }
    for (int i = 0; i < pass->result_count; i++) {
        if ((values[i] = unchanged(pass, &pass->results[i], scratch)))
            continue;
        float *direct = floats_in_target(bound, i, y);
        values[i] = direct ? NULL : scratch->results[i];
        kernels->mix(direct ? direct : scratch->results[i], scratch->inputs, pass->input_count,
                     &pass->results[i].mix, rect.width, (Hints){0, direct && bound->stream});
        if (pass->blend != BLEND_NONE)
            blend(scratch->results[i], bound, i, y, scratch);
    }
    unsigned packed = 0; /* a bit for each plane */
    for (int i = 0; i < pass->result_count; i++) {
        const unsigned plane = 1u << pass->results[i].component.plane;
        Packing packing;
        if (packed & plane || !values[i])
            continue;
        if (pass->results[i].floating) {
            store_floats(bound, i, y, values[i], scratch);
        } else if (find_packing(&packing, bound, i, rect.x + rect.width, values)) {
            kernels->pack((uint8_t *)scratch->spare, &packing, rect.width);
            kernels->emit(target_row(bound, i, y) + rect.x * packing.bytes, (const uint8_t *)scratch->spare,
                          (size_t)(rect.width * packing.bytes), (Hints){0, bound->stream});
            packed |= plane;
        } else {
            store_codes(bound, i, y, values[i], scratch);
        }
    }
}
