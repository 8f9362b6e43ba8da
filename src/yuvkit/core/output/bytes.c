/* The passes to 8 bits that need no floats: moving, narrowing or scaling codes, and RGB to Y'CbCr at its own
 * size. */
#include "output.h"

enum { ROWS_AHEAD = 6 };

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

static bool keeps_codes(Bound *bound)
{
    const Pass *pass = bound->pass;
    const Input *inputs = pass->inputs;
    if (pass->input_count != pass->result_count)
        return false;
    bound->source_paired = pass->input_count == 2 && inputs[0].x->run && inputs[0].x == inputs[1].x &&
                           inputs[0].y == inputs[1].y && are_paired(&bound->sources[0], &bound->sources[1]);
    for (int i = 0; i < pass->input_count; i++) {
        const Source *source = &bound->sources[i];
        const Mix *mix = &pass->results[i].mix;
        const ptrdiff_t step = bound->source_paired ? source->step / 2 : source->step;
        const int depth = inputs[i].component.depth;
        const bool bytes = source->bytes && (step == 1 || step == 2) && inputs[i].y->eighths;
        const bool words = depth > 8 && depth <= 16 && source->place_count == 1 && step == 2 &&
                           source->places[0].high == offset_of(source) + 1 && inputs[i].y->single;
        const bool scaled = source->bytes && inputs[i].pairs.joined && pairs_fit(&inputs[i].pairs, source) &&
                            inputs[i].y->taps <= 2 && inputs[i].y->convex;
        if (!(inputs[i].x->run ? bytes || words : scaled) || mix->bias != 0 ||
            mix->gains[i] * (float)(1 << (depth - 8)) != 1 || (pass->input_count == 2 && mix->gains[!i] != 0))
            return false;
    }
    return true;
}

static double magnitude(double value)
{
    return MAX(value, -value);
}

static int32_t fixed_point(double value, int fraction_bits)
{
    return (int32_t)(value * (1 << fraction_bits) + (value < 0 ? -0.5 : 0.5));
}

/* If so, `gains` gets each result's for the bytes of a pixel. */
static bool reads_rgb(const Bound *bound, float gains[2][4])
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
        float total = 0;
        for (int i = 0; i < 3; i++) {
            gains[result][offset_of(&bound->sources[i])] += mix->gains[i];
            total += magnitude(mix->gains[i]);
        }
        if (!(total < 1.5f && magnitude(mix->bias) < 256))
            return false;
    }
    return true;
}

/* Two gains as two small factors and a large one that they share. False if none are near enough. */
static bool factorise(int8_t small[2], int16_t *large, const float gains[2])
{
    enum { MOST = 128 }; /* for the small ones together, so that their sum of products fits 16 bits */
    const int major = magnitude(gains[1]) > magnitude(gains[0]);
    const double ratio = gains[major] != 0 ? (double)gains[!major] / gains[major] : 0;
    double best = 0.02 / 255;
    bool found = false;
    for (int factor = MOST - 1; factor > 0 && !(found && best == 0); factor--) {
        const int32_t other = fixed_point(ratio * factor, 0),
                      shared = fixed_point((double)gains[major] / factor, LUMA_BITS);
        const double unit = (double)shared / (1 << LUMA_BITS);
        const double error =
            magnitude(other * unit - gains[!major]) + magnitude(factor * unit - gains[major]);
        if (magnitude(other) + factor <= MOST && magnitude(shared) <= INT16_MAX && error < best) {
            small[major] = (int8_t)factor, small[!major] = (int8_t)other, *large = (int16_t)shared;
            best = error, found = true;
        }
    }
    return found;
}

static bool makes_luma(Bound *bound)
{
    const Pass *pass = bound->pass;
    LumaGains *luma = &bound->luma;
    float gains[2][4] = {{0}};
    if (pass->result_count != 1 || !pass->inputs[0].x->run || !pass->inputs[0].y->single ||
        !reads_rgb(bound, gains))
        return false;
    luma->bias = fixed_point(pass->results[0].mix.bias + 0.5, LUMA_BITS);
    return factorise(luma->small, luma->large, gains[0]) &&
           factorise(luma->small + 2, luma->large + 1, gains[0] + 2);
}

static bool makes_chroma(Bound *bound)
{
    const Pass *pass = bound->pass;
    const Filter *x = pass->inputs[0].x;
    float gains[2][4] = {{0}};
    if (pass->result_count != 2 || !x->eighths || !pass->inputs[0].y->means ||
        x->halving_to - x->halving_from < x->count - 4 || !reads_rgb(bound, gains))
        return false;
    for (int result = 0; result < 2; result++) {
        const int place = result ^ bound->second_first;
        for (int i = 0; i < 4; i++) {
            if (magnitude(gains[result][i]) > 0.99)
                return false;
            bound->chroma.gains[place][i] = (int16_t)fixed_point(gains[result][i], GAIN_BITS);
        }
        bound->chroma.biases[place] = fixed_point(pass->results[result].mix.bias + 0.5, GAIN_BITS + SUM_BITS);
    }
    return true;
}

void yk_choose_method(Bound *bound)
{
    bound->method = !bound->pass->input_count || !writes_plain_bytes(bound) ? BY_FLOATS
                    : keeps_codes(bound)                                    ? BY_CODES
                    : makes_luma(bound)                                     ? BY_RGB_LUMA
                    : makes_chroma(bound)                                   ? BY_RGB_CHROMA
                                                                            : BY_FLOATS;
}

INLINE void weigh_rows(Eighths *in, const Source *source, Rows rows, ptrdiff_t offset)
{
    for (int tap = 0; tap < 4; tap++) {
        in->rows[tap] =
            source->data + (rows.first + (tap < rows.taps ? tap : 0)) * source->row_stride + offset;
        in->weights[tap] = tap < rows.taps ? (uint8_t)(8 * rows.weights[tap]) : 0;
    }
}

INLINE uint8_t *target_bytes(const Bound *bound, int result, int y)
{
    const Source *target = &bound->targets[result];
    return target_row(bound, result, y) + bound->pass->rect.x * target->step + offset_of(target);
}

/* Two components that alternate in `pairs`, to a target that has them apart or in the other order. */
static void rearrange(const Bound *bound, int y, const uint8_t *pairs, bool second_first, ptrdiff_t ahead,
                      Scratch *scratch)
{
    const int count = bound->pass->rect.width;
    if (!bound->target_paired) {
        scratch->kernels->split(target_bytes(bound, second_first, y), target_bytes(bound, !second_first, y),
                                pairs, count, (Hints){ahead, bound->stream});
        return;
    }
    uint8_t *even = (uint8_t *)scratch->results[0], *odd = (uint8_t *)scratch->results[1];
    scratch->kernels->split(even, odd, pairs, count, (Hints){ahead, false});
    scratch->kernels->interleave(target_bytes(bound, bound->second_first, y), odd, even, count,
                                 (Hints){0, bound->stream});
}

/* A row of an input, or of both if they alternate, as contiguous bytes: in `out`, or else wherever is least
 * work. */
INLINE const uint8_t *read_bytes(uint8_t *out, const Bound *bound, int index, int y, Scratch *scratch)
{
    const OutputKernels *kernels = scratch->kernels;
    const Input *input = &bound->pass->inputs[index];
    const Source *source = &bound->sources[index];
    const Rows rows = rows_of(input->y, y - bound->pass->rect.y, bound->source_top);
    const int count = input->x->count << bound->source_paired,
              step = (int)source->step >> bound->source_paired;
    const ptrdiff_t offset = input->x->low * source->step + offset_of(source);
    const Hints hints = {ROWS_AHEAD * source->row_stride, out && bound->stream};
    const uint8_t *top = source->data + rows.first * source->row_stride, *bytes = top + offset;
    uint8_t *own = (uint8_t *)scratch->inputs[index], *into = out ? out : own;
    if (!input->x->run) {
        const uint8_t *const both[2] = {top, top + (rows.taps - 1) * source->row_stride};
        const uint16_t upper = (uint16_t)fixed_point(rows.weights[0], 15);
        const uint16_t weights[2] = {upper, (uint16_t)((1 << 15) - upper)};
        kernels->scale_bytes(own, both, weights, &input->pairs, count, hints);
        bytes = own;
    } else if (!source->bytes) {
        const int up = source->places[0].up;
        kernels->narrow(into, bytes, source->mask >> up, 8 - up, count, hints);
        return into;
    } else if (step > 1 || rows.taps > 1) {
        Eighths in;
        weigh_rows(&in, source, rows, offset);
        kernels->weigh_bytes(into, &in, step, count, hints);
        return into;
    }
    if (out)
        kernels->emit(out, bytes, (size_t)count, (Hints){bytes == own ? 0 : hints.ahead, hints.stream});
    return bytes;
}

static void codes_row(const Bound *bound, int y, Scratch *scratch)
{
    const Source *sources = bound->sources;
    const int first = bound->second_first;
    if (bound->source_paired) {
        const int own_first = offset_of(sources) > offset_of(sources + 1);
        const bool alike = bound->target_paired && own_first == first;
        const uint8_t *pairs =
            read_bytes(alike ? target_bytes(bound, first, y) : NULL, bound, own_first, y, scratch);
        if (!alike)
            rearrange(bound, y, pairs, own_first,
                      pairs == (uint8_t *)scratch->inputs[own_first] ? 0 : ROWS_AHEAD * sources->row_stride,
                      scratch);
    } else if (bound->target_paired) {
        const uint8_t *even = read_bytes(NULL, bound, first, y, scratch);
        const uint8_t *odd = read_bytes(NULL, bound, !first, y, scratch);
        const ptrdiff_t ahead =
            even == (uint8_t *)scratch->inputs[first] ? 0 : ROWS_AHEAD * sources->row_stride;
        scratch->kernels->interleave(target_bytes(bound, first, y), even, odd, bound->pass->rect.width,
                                     (Hints){ahead, bound->stream});
    } else {
        for (int i = 0; i < bound->pass->input_count; i++)
            read_bytes(target_bytes(bound, i, y), bound, i, y, scratch);
    }
}

static void luma_row(const Bound *bound, int y, Scratch *scratch)
{
    const Input *input = &bound->pass->inputs[0];
    const Source *source = &bound->sources[0];
    const Rows rows = rows_of(input->y, y - bound->pass->rect.y, bound->source_top);
    const uint8_t *in = source->data + rows.first * source->row_stride + input->x->low * source->step;
    const uint32_t set =
        scratch->kernels->rgb_luma(target_bytes(bound, 0, y), in, (int)source->step, &bound->luma,
                                   input->x->count, (Hints){ROWS_AHEAD * source->row_stride, bound->stream});
    scratch->translucent |= (set & bound->opaque_bits) != bound->opaque_bits;
}

static void chroma_row(const Bound *bound, int y, Scratch *scratch)
{
    const Filter *x = bound->pass->inputs[0].x, *down = bound->pass->inputs[0].y;
    const Source *source = &bound->sources[0];
    const int row = y - bound->pass->rect.y;
    const TwoMeans means = two_means(down->weights + 4 * row);
    const uint8_t *top = source->data + (down->first[row] - bound->source_top) * source->row_stride;
    uint8_t *pairs = (uint8_t *)scratch->inputs[0];
    /* The edges have weights of their own, and the last may lack a fourth pixel. */
    const int end = x->halving_to - (x->first[x->halving_to - 1] + 4 > x->high);
    for (int i = 0, count; i < x->count; i += count) {
        Means in = {.weights = {(uint8_t)means.quarters, (uint8_t)(4 - means.quarters)}};
        uint8_t weights[4];
        count = i == x->halving_from ? MAX(1, end - i) : 1;
        for (int k = 0; k < 4; k++) {
            in.rows[k / 2][k % 2] =
                top + means.taps[k / 2][k % 2] * source->row_stride + x->first[i] * source->step;
            weights[k] = (uint8_t)(8 * x->weights[4 * i + k]);
        }
        scratch->kernels->rgb_chroma(pairs + 2 * i, &in, (int)source->step, weights, &bound->chroma, count);
    }
    if (bound->target_paired)
        scratch->kernels->emit(target_bytes(bound, bound->second_first, y), pairs, 2 * (size_t)x->count,
                               (Hints){0, bound->stream});
    else
        rearrange(bound, y, pairs, false, 0, scratch);
}

void yk_integer_row(const Bound *bound, int y, Scratch *scratch)
{
    (bound->method == BY_CODES      ? codes_row
     : bound->method == BY_RGB_LUMA ? luma_row
                                    : chroma_row)(bound, y, scratch);
}
