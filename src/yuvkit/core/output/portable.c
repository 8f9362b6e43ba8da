/* The definition of every kernel. The integer ones are written so that compilers vectorise them. */
#include <string.h>

#include "output.h"

INLINE float clip(float value, float low, float high)
{
    value = value > low ? value : low; /* in this order, NaN becomes `low` */
    return value < high ? value : high;
}

INLINE uint8_t clip_byte(int32_t value)
{
    return (uint8_t)MIN(MAX(value, 0), 255);
}

/* `kind` is 1 for a byte, 2 for bits of two bytes, and 4 for a float. */
INLINE void weigh_row(float *restrict out, ptrdiff_t apart, const uint8_t *row, ptrdiff_t step, Place place,
                      unsigned mask, float weight, ptrdiff_t count, int kind, bool adding)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        const uint8_t *at = row + i * step;
        float value = (float)(int)(kind == 1   ? at[place.low]
                                   : kind == 2 ? (at[place.high] << 8 | at[place.low]) & mask
                                               : 0);
        if (kind == 4)
            memcpy(&value, at, sizeof value);
        out[i * apart] = adding ? out[i * apart] + value * weight : value * weight;
    }
}

static void down(float *out, const Source *source, Rows rows, int from, int count)
{
    const int period = source->place_count;
    const ptrdiff_t step = source->step;
    for (int phase = 0; phase < MIN(period, count); phase++) {
        const Place place = source->places[(from + phase) % period];
        const unsigned mask = source->mask >> place.up;
        const int samples = (count - phase + period - 1) / period;
        const uint8_t *row = source->data + rows.first * source->row_stride + (from + phase) / period * step;
        for (int tap = 0; tap < rows.taps; tap++) {
            const uint8_t *at = row + tap * source->row_stride;
            const float weight = rows.weights[tap] * code_scale(source, place);
            if (source->bytes && !tap)
                weigh_row(out, 1, at, step, place, mask, weight, samples, 1, false);
            else if (source->bytes)
                weigh_row(out, 1, at, step, place, mask, weight, samples, 1, true);
            else if (holds_floats(source))
                weigh_row(out, 1, at, step, place, mask, weight, samples, 4, tap > 0);
            else
                weigh_row(out + phase, period, at, step, place, mask, weight, samples, 2, tap > 0);
        }
    }
}

static void across(float *out, const float *in, const Filter *filter)
{
    for (int i = 0; i < filter->count; i++) {
        const float *weights = filter->weights + (ptrdiff_t)i * filter->stride;
        const float *values = in + (filter->first[i] - filter->low);
        float sums[4] = {0};
        for (int tap = 0; tap < filter->stride; tap += 4)
            for (int k = 0; k < 4; k++)
                sums[k] += values[tap + k] * weights[tap + k];
        out[i] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}

static void mix(float *out, float *const in[], int inputs, const Mix *mix, int count, Hints hints)
{
    (void)hints;
    for (int i = 0; i < count; i++) {
        float sum = mix->bias;
        for (int k = 0; k < inputs; k++)
            if (mix->gains[k] != 0)
                sum += in[k][i] * mix->gains[k];
        out[i] = clip(sum, mix->low, mix->high);
    }
}

static void pack(uint8_t *out, const Packing *packing, int count)
{
    for (int i = 0; i < count; i++) {
        uint32_t word = 0;
        for (int k = 0; k < packing->count; k++)
            word |= (uint32_t)(clip(packing->values[k][i], 0, packing->most[k]) + 0.5f) << packing->shifts[k];
        if (packing->swapped)
            word = (word & 0x00ff00ff) << 8 | (word >> 8 & 0x00ff00ff);
        memcpy(out + (ptrdiff_t)i * packing->bytes, &word, sizeof word);
    }
}

/* To the nearest, and ties to even. There is no NaN after `mix`. */
void yk_to_half(uint16_t *out, const float *in, int count)
{
    enum { DROPPED = 13, REBIAS = (127 - 15) << 23, LEAST_NORMAL = REBIAS + (1 << 23), INFINITE = 0x7c00 };
    for (int i = 0; i < count; i++) {
        uint32_t bits, half;
        memcpy(&bits, in + i, sizeof bits);
        const uint32_t size = bits & 0x7fffffff;
        if (size < LEAST_NORMAL) { /* floats from 0.5 up are as far apart as subnormal halves */
            const float rounded = MAX(in[i], -in[i]) + 0.5f;
            memcpy(&half, &rounded, sizeof half);
            half &= 0x7ff;
        } else {
            half = (size - REBIAS + (1 << (DROPPED - 1)) - 1 + (size >> DROPPED & 1)) >> DROPPED;
        }
        out[i] = (uint16_t)(bits >> 31 << 15 | MIN(half, (uint32_t)INFINITE));
    }
}

void yk_emit(uint8_t *out, const uint8_t *in, size_t bytes, Hints hints)
{
    (void)hints;
    memmove(out, in, bytes);
}

void yk_finish(void) {}

INLINE int16_t weighed(const Eighths *in, ptrdiff_t at)
{
    return (int16_t)(in->rows[0][at] * in->weights[0] + in->rows[1][at] * in->weights[1] +
                     in->rows[2][at] * in->weights[2] + in->rows[3][at] * in->weights[3]);
}

INLINE void weigh_spaced(uint8_t *restrict out, const Eighths in, int step, ptrdiff_t count)
{
    if (in.weights[0] == 8) {
        for (ptrdiff_t i = 0; i < count; i++)
            out[i] = in.rows[0][i * step];
    } else {
        for (ptrdiff_t i = 0; i < count; i++)
            out[i] = (uint8_t)((uint16_t)(weighed(&in, i * step) + 4) >> 3);
    }
}

void yk_weigh_bytes(uint8_t *out, const Eighths *in, int step, int count, Hints hints)
{
    (void)hints;
    if (step == 1)
        weigh_spaced(out, *in, 1, count);
    else
        weigh_spaced(out, *in, 2, count);
}

void yk_narrow(uint8_t *restrict out, const uint8_t *restrict in, unsigned mask, int shift, int count,
               Hints hints)
{
    (void)hints;
    for (ptrdiff_t i = 0; i < count; i++) {
        uint16_t word;
        memcpy(&word, in + 2 * i, sizeof word);
        out[i] = clip_byte((int32_t)(((word & mask) + (1u << shift >> 1)) >> shift));
    }
}

void yk_interleave(uint8_t *restrict out, const uint8_t *even, const uint8_t *odd, int count, Hints hints)
{
    (void)hints;
    for (ptrdiff_t i = 0; i < count; i++) {
        out[2 * i] = even[i];
        out[2 * i + 1] = odd[i];
    }
}

void yk_split(uint8_t *restrict even, uint8_t *restrict odd, const uint8_t *in, int count, Hints hints)
{
    (void)hints;
    for (ptrdiff_t i = 0; i < count; i++) {
        even[i] = in[2 * i];
        odd[i] = in[2 * i + 1];
    }
}

void yk_scale_bytes(uint8_t *out, const uint8_t *const rows[2], const uint16_t weights[2], const Pairs *pairs,
                    int count, Hints hints)
{
    (void)hints;
    for (ptrdiff_t i = 0; i < count; i++) {
        int32_t sum = 1 << (WEIGHT_BITS + 6);
        for (int tap = 0; tap < 2; tap++) {
            const ptrdiff_t at = pairs->starts[i / 4] + pairs->joined[4 * i + 2 * tap + 1];
            sum += ((rows[0][at] * weights[0] >> 8) + (rows[1][at] * weights[1] >> 8)) *
                   pairs->factors[2 * i + tap];
        }
        out[i] = (uint8_t)(sum >> (WEIGHT_BITS + 7));
    }
}

INLINE uint32_t luma_spaced(uint8_t *restrict out, const uint8_t *restrict in, int step,
                            const LumaGains gains, ptrdiff_t count)
{
    uint8_t set[4] = {0xff, 0xff, 0xff, 0xff};
    for (ptrdiff_t i = 0; i < count; i++) {
        const uint8_t *pixel = in + i * step;
        const int16_t low = (int16_t)(pixel[0] * gains.small[0] + pixel[1] * gains.small[1]);
        const int16_t high =
            (int16_t)(pixel[2] * gains.small[2] + (step == 4 ? pixel[3] * gains.small[3] : 0));
        out[i] = clip_byte((low * gains.large[0] + high * gains.large[1] + gains.bias) >> LUMA_BITS);
        for (int k = 0; step == 4 && k < 4; k++)
            set[k] &= pixel[k];
    }
    return set[0] | (uint32_t)set[1] << 8 | (uint32_t)set[2] << 16 | (uint32_t)set[3] << 24;
}

uint32_t yk_rgb_luma(uint8_t *out, const uint8_t *in, int step, const LumaGains *gains, int count,
                     Hints hints)
{
    (void)hints;
    return step == 3 ? luma_spaced(out, in, 3, *gains, count) : luma_spaced(out, in, 4, *gains, count);
}

INLINE void chroma_spaced(uint8_t *restrict out, const Means in, int step, const uint8_t weights[4],
                          const ChromaGains gains, ptrdiff_t count)
{
    enum { PAIRS = 64 };
    int16_t sums[4 * (2 * PAIRS + 2)], means[4 * PAIRS];
    const int16_t factors[4] = {weights[0], weights[1], weights[2], weights[3]};
    int taps = 4;
    while (taps > 1 && !weights[taps - 1])
        taps--;
    for (ptrdiff_t from = 0; from < count; from += PAIRS) {
        const ptrdiff_t pairs = MIN(PAIRS, count - from), bytes = (2 * pairs - 2 + taps) * step;
        for (ptrdiff_t i = 0, at = 2 * from * step; i < bytes; i++, at++)
            sums[i] = (int16_t)((uint8_t)((in.rows[0][0][at] + in.rows[0][1][at] + 1) >> 1) * in.weights[0] +
                                (uint8_t)((in.rows[1][0][at] + in.rows[1][1][at] + 1) >> 1) * in.weights[1]);
        memset(sums + bytes, 0, (size_t)((4 - taps) * step) * sizeof *sums);
        for (ptrdiff_t i = 0; i < pairs; i++) {
            for (int k = 0; k < step; k++) {
                const int16_t *at = sums + 2 * step * i + k;
                means[step * i + k] = (int16_t)(at[0] * factors[0] + at[step] * factors[1] +
                                                at[2 * step] * factors[2] + at[3 * step] * factors[3]);
            }
        }
        for (ptrdiff_t i = 0; i < pairs; i++) {
            for (int place = 0; place < 2; place++) {
                int32_t sum = gains.biases[place];
                for (int k = 0; k < step; k++)
                    sum += means[step * i + k] * gains.gains[place][k];
                out[2 * (from + i) + place] = clip_byte(sum >> (GAIN_BITS + SUM_BITS));
            }
        }
    }
}

void yk_rgb_chroma(uint8_t *out, const Means *in, int step, const uint8_t weights[4],
                   const ChromaGains *gains, int count)
{
    if (step == 3)
        chroma_spaced(out, *in, 3, weights, *gains, count);
    else
        chroma_spaced(out, *in, 4, weights, *gains, count);
}

const OutputKernels yk_output_portable = {
    down,           across,    NULL,          mix,      pack,           yk_to_half,  yk_emit,       yk_finish,
    yk_weigh_bytes, yk_narrow, yk_interleave, yk_split, yk_scale_bytes, yk_rgb_luma, yk_rgb_chroma,
};
