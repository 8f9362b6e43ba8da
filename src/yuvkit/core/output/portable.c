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

INLINE float value_at(const uint8_t *at, Place place, unsigned mask, int drop)
{
    float value;
    if (mask)
        return (float)(read_code(at, place, mask) >> drop);
    memcpy(&value, at, sizeof value);
    return value;
}

static void down(float *out, const Source *source, Rows rows, int from, int count)
{
    const int period = source->place_count;
    const unsigned mask = source->mask;
    const ptrdiff_t step = source->step;
    int drop = 0;
    while (mask && !(mask >> drop & 1))
        drop++;
    for (int tap = 0; tap < rows.taps; tap++) {
        const uint8_t *row = source->data + (rows.first + tap) * source->row_stride;
        const float weight = rows.weights[tap];
        for (int phase = 0; phase < MIN(period, count); phase++) {
            const Place place = source->places[(from + phase) % period];
            ptrdiff_t at = (from + phase) / period * step;
            for (int i = phase; i < count; i += period, at += step) {
                const float term = value_at(row + at, place, mask, drop) * weight;
                out[i] = tap ? out[i] + term : term;
            }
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

static void mix(float *out, float *const in[], int inputs, const Mix *mix, int count)
{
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
static void to_half(uint16_t *out, const float *in, int count)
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

void yk_emit(uint8_t *out, const uint8_t *in, size_t bytes, bool stream, ptrdiff_t ahead)
{
    (void)stream, (void)ahead;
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

void yk_weigh_bytes(uint8_t *out, const Eighths *in, int step, int count)
{
    if (step == 1)
        weigh_spaced(out, *in, 1, count);
    else
        weigh_spaced(out, *in, 2, count);
}

void yk_narrow(uint8_t *restrict out, const uint8_t *restrict in, unsigned mask, int shift, int count,
               ptrdiff_t ahead)
{
    (void)ahead;
    for (ptrdiff_t i = 0; i < count; i++) {
        uint16_t word;
        memcpy(&word, in + 2 * i, sizeof word);
        out[i] = clip_byte((int32_t)(((word & mask) + (1u << shift >> 1)) >> shift));
    }
}

void yk_interleave(uint8_t *restrict out, const uint8_t *even, const uint8_t *odd, int count, ptrdiff_t ahead)
{
    (void)ahead;
    for (ptrdiff_t i = 0; i < count; i++) {
        out[2 * i] = even[i];
        out[2 * i + 1] = odd[i];
    }
}

void yk_split(uint8_t *restrict even, uint8_t *restrict odd, const uint8_t *in, int count, ptrdiff_t ahead)
{
    (void)ahead;
    for (ptrdiff_t i = 0; i < count; i++) {
        even[i] = in[2 * i];
        odd[i] = in[2 * i + 1];
    }
}

INLINE uint32_t luma_spaced(uint8_t *restrict out, const uint8_t *restrict in, int step,
                            const int16_t gains[4], int32_t bias, ptrdiff_t count)
{
    const int16_t first = gains[0], second = gains[1], third = gains[2], fourth = gains[3];
    uint8_t set[4] = {0xff, 0xff, 0xff, 0xff};
    for (ptrdiff_t i = 0; i < count; i++) {
        const uint8_t *pixel = in + i * step;
        const int32_t sum = pixel[0] * first + pixel[1] * second + pixel[2] * third;
        out[i] = clip_byte((sum + (step == 4 ? pixel[3] * fourth : 0) + bias) >> GAIN_BITS);
        for (int k = 0; step == 4 && k < 4; k++)
            set[k] &= pixel[k];
    }
    return set[0] | (uint32_t)set[1] << 8 | (uint32_t)set[2] << 16 | (uint32_t)set[3] << 24;
}

uint32_t yk_rgb_luma(uint8_t *out, const uint8_t *in, int step, const int16_t gains[4], int32_t bias,
                     int count, ptrdiff_t ahead)
{
    (void)ahead;
    return step == 3 ? luma_spaced(out, in, 3, gains, bias, count)
                     : luma_spaced(out, in, 4, gains, bias, count);
}

void yk_rgb_down(int16_t *restrict out, const Eighths *rows, int step, int count)
{
    const Eighths in = *rows;
    if (step == 4) {
        for (ptrdiff_t i = 0; i < 4 * (ptrdiff_t)count; i++)
            out[i] = weighed(&in, i);
        return;
    }
    for (ptrdiff_t i = 0; i < count; i++)
        for (int k = 0; k < 4; k++)
            out[4 * i + k] = k < 3 ? weighed(&in, 3 * i + k) : 0;
}

void yk_rgb_chroma(uint8_t *restrict out, const int16_t *restrict sums, const uint8_t weights[4],
                   const int16_t gains[2][4], const int32_t biases[2], int count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        int32_t first = biases[0], second = biases[1];
        for (int k = 0; k < 4; k++) {
            const int16_t *at = sums + 8 * i + k;
            const int16_t sum =
                (int16_t)(at[0] * weights[0] + at[4] * weights[1] + at[8] * weights[2] + at[12] * weights[3]);
            first += sum * gains[0][k];
            second += sum * gains[1][k];
        }
        out[2 * i] = clip_byte(first >> (GAIN_BITS + SUM_BITS));
        out[2 * i + 1] = clip_byte(second >> (GAIN_BITS + SUM_BITS));
    }
}

const OutputKernels yk_output_portable = {
    down,           across,    NULL,          mix,      pack,        to_half,     yk_emit,       yk_finish,
    yk_weigh_bytes, yk_narrow, yk_interleave, yk_split, yk_rgb_luma, yk_rgb_down, yk_rgb_chroma,
};
