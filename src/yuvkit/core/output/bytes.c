/* The passes to 8 bits that need no floats: moving or narrowing codes, and RGB to Y'CbCr at its own size. */
#include "output.h"

enum { ROWS_AHEAD = 2 };

static ptrdiff_t offset_of(const Source *source)
{
    return source->places[0].low;
}

/* Whether two components alternate, evenly spaced, in one plane. */
static bool are_paired(const Source *one, const Source *other)
{
    const ptrdiff_t apart = offset_of(one) - offset_of(other);
    return one->data == other->data && one->row_stride == other->row_stride && one->step == other->step &&
           one->mask == other->mask && one->places[0].up == other->places[0].up &&
           2 * MAX(apart, -apart) == one->step;
}

static bool writes_plain_bytes(Bound *bound)
{
    const Pass *pass = bound->pass;
    if (pass->result_count > 2 || pass->transposed || pass->blend != BLEND_NONE)
        return false;
    bound->target_paired = pass->result_count == 2 && bound->targets[0].step == 2 &&
                           are_paired(&bound->targets[0], &bound->targets[1]);
    bound->second_first = bound->target_paired && offset_of(bound->targets) > offset_of(bound->targets + 1);
    for (int i = 0; i < pass->result_count; i++) {
        const Mix *mix = &pass->results[i].mix;
        if (!bound->targets[i].bytes || (bound->targets[i].step != 1 && !bound->target_paired) ||
            mix->low > 0 || mix->high < 255)
            return false;
    }
    return true;
}

static bool only_moves(Bound *bound)
{
    const Pass *pass = bound->pass;
    const Input *inputs = pass->inputs;
    if (pass->input_count != pass->result_count)
        return false;
    bound->source_paired = pass->input_count == 2 && inputs[0].x == inputs[1].x &&
                           inputs[0].y == inputs[1].y && are_paired(&bound->sources[0], &bound->sources[1]);
    for (int i = 0; i < pass->input_count; i++) {
        const Source *source = &bound->sources[i];
        const Mix *mix = &pass->results[i].mix;
        const ptrdiff_t step = bound->source_paired ? source->step / 2 : source->step;
        const int depth = inputs[i].component.depth;
        const bool bytes = source->bytes && (step == 1 || step == 2) && inputs[i].y->eighths;
        const bool words = depth > 8 && depth <= 16 && source->place_count == 1 && step == 2 &&
                           source->places[0].high == offset_of(source) + 1 && inputs[i].y->single;
        if (!(bytes || words) || !inputs[i].x->run || mix->bias != 0 ||
            mix->gains[i] * (float)(1 << (depth - 8)) != 1 || (pass->input_count == 2 && mix->gains[!i] != 0))
            return false;
    }
    return true;
}

static int32_t fixed_point(double value, int fraction_bits)
{
    return (int32_t)(value * (1 << fraction_bits) + (value < 0 ? -0.5 : 0.5));
}

static bool reads_rgb(Bound *bound, int fraction_bits)
{
    const Pass *pass = bound->pass;
    const Source *first = &bound->sources[0];
    if (pass->input_count != 3 || (first->step != 3 && first->step != 4))
        return false;
    for (int i = 0; i < 3; i++) {
        const Source *source = &bound->sources[i];
        const Input *input = &pass->inputs[i];
        if (!source->bytes || source->data != first->data || source->row_stride != first->row_stride ||
            source->step != first->step || source->dense < input->x->high || input->x != pass->inputs[0].x ||
            input->y != pass->inputs[0].y)
            return false;
    }
    for (int result = 0; result < pass->result_count; result++) {
        const Mix *mix = &pass->results[result].mix;
        const int place = result ^ bound->second_first;
        float total = 0;
        for (int i = 0; i < 3; i++)
            total += MAX(mix->gains[i], -mix->gains[i]);
        if (!(total < 1.5f && mix->bias > -256 && mix->bias < 256))
            return false;
        for (int i = 0; i < 3; i++) {
            const int32_t gain = fixed_point(mix->gains[i], GAIN_BITS);
            if (gain < INT16_MIN || gain > INT16_MAX)
                return false;
            bound->gains[place][offset_of(&bound->sources[i])] = (int16_t)gain;
        }
        bound->biases[place] = fixed_point(mix->bias + 0.5, fraction_bits);
    }
    return true;
}

void yk_choose_method(Bound *bound)
{
    const Pass *pass = bound->pass;
    const Filter *x = pass->inputs[0].x, *y = pass->inputs[0].y;
    bound->method = BY_FLOATS;
    if (!pass->input_count || !writes_plain_bytes(bound))
        return;
    if (only_moves(bound))
        bound->method = BY_MOVING;
    else if (pass->result_count == 1 && x->run && y->single && reads_rgb(bound, GAIN_BITS))
        bound->method = BY_RGB_LUMA;
    else if (pass->result_count == 2 && x->eighths && y->eighths &&
             x->halving_to - x->halving_from >= x->count - 4 && reads_rgb(bound, GAIN_BITS + SUM_BITS))
        bound->method = BY_RGB_CHROMA;
}

static Eighths eighths_of(const Source *source, Rows rows, ptrdiff_t offset)
{
    Eighths in = {.ahead = ROWS_AHEAD * source->row_stride};
    for (int tap = 0; tap < 4; tap++) {
        in.rows[tap] =
            source->data + (rows.first + (tap < rows.taps ? tap : 0)) * source->row_stride + offset;
        in.weights[tap] = tap < rows.taps ? (uint8_t)(8 * rows.weights[tap]) : 0;
    }
    return in;
}

/* One or two components of a row, as contiguous bytes. */
typedef struct {
    const uint8_t *rows[2]; /* one for each; or if they alternate, one for both */
    bool paired, second_first;
    ptrdiff_t ahead; /* to source that is needed soon, if the rows are the source's own */
} ByteRow;

static ByteRow read_bytes(const Bound *bound, int y, Scratch *scratch)
{
    const Pass *pass = bound->pass;
    const Source *sources = bound->sources;
    const bool paired = bound->source_paired;
    ByteRow row = {.paired = paired, .second_first = paired && offset_of(sources) > offset_of(sources + 1)};
    for (int i = 0; i < (paired ? 1 : pass->input_count); i++) {
        const Source *source = &sources[paired ? row.second_first : i];
        const Input *input = &pass->inputs[i];
        const Rows rows = rows_of(input->y, y - pass->rect.y, bound->source_top);
        const Eighths in = eighths_of(source, rows, input->x->low * source->step + offset_of(source));
        const int count = pass->rect.width << paired, step = (int)source->step >> paired;
        uint8_t *out = (uint8_t *)scratch->inputs[i];
        row.rows[i] = out;
        if (!source->bytes) {
            const int up = source->places[0].up;
            scratch->kernels->narrow(out, in.rows[0], source->mask >> up, 8 - up, count, in.ahead);
        } else if (step == 1 && rows.taps == 1) {
            row.rows[i] = in.rows[0];
            row.ahead = in.ahead;
        } else {
            scratch->kernels->weigh_bytes(out, &in, step, count);
        }
    }
    return row;
}

static void write_bytes(const Bound *bound, int y, ByteRow row, Scratch *scratch)
{
    const OutputKernels *kernels = scratch->kernels;
    const Source *targets = bound->targets;
    const Rect rect = bound->pass->rect;
    const bool paired = bound->target_paired, second_first = bound->second_first;
    if (row.paired && (!paired || row.second_first != second_first)) {
        uint8_t *apart[2] = {(uint8_t *)scratch->results[0], (uint8_t *)scratch->results[1]};
        kernels->split(apart[row.second_first], apart[!row.second_first], row.rows[0], rect.width, row.ahead);
        row = (ByteRow){.rows = {apart[0], apart[1]}};
    }
    if (paired && !row.paired) {
        uint8_t *both = (uint8_t *)scratch->spare;
        kernels->interleave(both, row.rows[second_first], row.rows[!second_first], rect.width, row.ahead);
        row = (ByteRow){.rows = {both}};
    }
    for (int i = 0; i < (paired ? 1 : bound->pass->result_count); i++) {
        const int index = paired ? second_first : i;
        uint8_t *out =
            target_row(bound, index, y) + rect.x * targets[index].step + offset_of(targets + index);
        kernels->emit(out, row.rows[i], (size_t)rect.width << paired, bound->stream, row.ahead);
    }
}

static ByteRow luma_of_rgb(const Bound *bound, int y, Scratch *scratch)
{
    const Input *input = &bound->pass->inputs[0];
    const Source *source = &bound->sources[0];
    const Rows rows = rows_of(input->y, y - bound->pass->rect.y, bound->source_top);
    const uint8_t *in = source->data + rows.first * source->row_stride + input->x->low * source->step;
    uint8_t *out = (uint8_t *)scratch->inputs[0];
    const uint32_t set =
        scratch->kernels->rgb_luma(out, in, (int)source->step, bound->gains[0], bound->biases[0],
                                   input->x->count, ROWS_AHEAD * source->row_stride);
    scratch->translucent |= (set & bound->opaque_bits) != bound->opaque_bits;
    return (ByteRow){.rows = {out}};
}

static ByteRow chroma_of_rgb(const Bound *bound, int y, Scratch *scratch)
{
    const Input *input = &bound->pass->inputs[0];
    const Filter *x = input->x;
    const Source *source = &bound->sources[0];
    const Rows rows = rows_of(input->y, y - bound->pass->rect.y, bound->source_top);
    const Eighths in = eighths_of(source, rows, x->low * source->step);
    int16_t *sums = (int16_t *)scratch->wide;
    uint8_t *out = (uint8_t *)scratch->inputs[0];
    scratch->kernels->rgb_down(sums, &in, (int)source->step, x->high - x->low);
    for (int i = 0, count; i < x->count; i += count) { /* the edges have weights of their own */
        uint8_t weights[4];
        count = i == x->halving_from ? x->halving_to - i : 1;
        for (int tap = 0; tap < 4; tap++)
            weights[tap] = (uint8_t)(8 * x->weights[4 * i + tap]);
        scratch->kernels->rgb_chroma(out + 2 * i, sums + 4 * (x->first[i] - x->low), weights, bound->gains,
                                     bound->biases, count);
    }
    return (ByteRow){.rows = {out}, .paired = true, .second_first = bound->second_first};
}

void yk_integer_row(const Bound *bound, int y, Scratch *scratch)
{
    const ByteRow row = bound->method == BY_MOVING     ? read_bytes(bound, y, scratch)
                        : bound->method == BY_RGB_LUMA ? luma_of_rgb(bound, y, scratch)
                                                       : chroma_of_rgb(bound, y, scratch);
    write_bytes(bound, y, row, scratch);
}
