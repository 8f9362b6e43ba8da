/* The pixel loops in plain C. They define the arithmetic that every other tier must match bit for bit. */
#include <math.h>
#include <string.h>

#include "kernels.h"

enum { BLOCK = 256 }; /* pixels in the arrays that let a compiler vectorise these loops */

INLINE int16_t to_sample(unsigned code)
{
    return (int16_t)((int)(code >> 2) - SAMPLE_CENTER);
}

INLINE void read_bytes(int16_t *out, const uint8_t *at, ptrdiff_t step, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = to_sample((unsigned)at[i * step] << 8);
}

static void read_samples(int16_t *out, const Source *source, const uint8_t *row, int from, int count)
{
    const ptrdiff_t step = source->step;
    const unsigned mask = source->mask;
    const int period = source->place_count;
    if (source->bytes) {
        const uint8_t *at = row + from * step + source->places[0].high;
        if (step == 1)
            read_bytes(out, at, 1, count);
        else if (step == 2)
            read_bytes(out, at, 2, count);
        else
            read_bytes(out, at, step, count);
        return;
    }
    for (int phase = 0; phase < MIN(period, count); phase++) {
        const Place place = source->places[(from + phase) % period];
        ptrdiff_t offset = (from + phase) / period * step;
        for (int i = phase; i < count; i += period, offset += step)
            out[i] = to_sample(read_code(row + offset, place, mask));
    }
}

static void down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    if (column->taps == 1) {
        read_samples(out, source, column->row, from, count);
        return;
    }
    for (int done = 0; done < count; done += BLOCK) {
        const int n = MIN(BLOCK, count - done), bits = column->bits;
        int16_t samples[BLOCK];
        if (bits == FINE_WEIGHT_BITS) {
            int64_t sums[BLOCK] = {0};
            for (int tap = 0; tap < column->taps; tap++) {
                const int64_t weight = column->weights[tap];
                read_samples(samples, source, column->row + tap * source->row_stride, from + done, n);
                for (int i = 0; i < n; i++)
                    sums[i] += weight * samples[i];
            }
            for (int i = 0; i < n; i++)
                out[done + i] = (int16_t)((sums[i] + (1 << (bits - 1))) >> bits);
        } else {
            int32_t sums[BLOCK];
            memset(sums, 0, (size_t)n * sizeof *sums);
            for (int tap = 0; tap < column->taps; tap++) {
                const int16_t weight = (int16_t)column->weights[tap];
                read_samples(samples, source, column->row + tap * source->row_stride, from + done, n);
                for (int i = 0; i < n; i++)
                    sums[i] += weight * samples[i];
            }
            for (int i = 0; i < n; i++)
                out[done + i] = (int16_t)((sums[i] + (1 << (bits - 1))) >> bits);
        }
    }
}

INLINE void across_taps(int16_t *out, const int16_t *in, const Axis *axis, int taps, int from, int count)
{
    const int32_t *first = axis->first + from, *weights = axis->weights + (ptrdiff_t)from * taps;
    const int bits = axis->bits;
    for (int i = 0; i < count; i++, weights += taps) {
        const int16_t *samples = in + (first[i] - first[0]);
        int64_t sum = 1 << (bits - 1);
        for (int tap = 0; tap < taps; tap++)
            sum += (int64_t)weights[tap] * samples[tap];
        out[i] = (int16_t)(sum >> bits);
    }
}

static void across(int16_t *out, const int16_t *in, const Axis *axis, int from, int count)
{
    if (axis->taps == 1)
        across_taps(out, in, axis, 1, from, count);
    else if (axis->taps == 2)
        across_taps(out, in, axis, 2, from, count);
    else
        across_taps(out, in, axis, axis->taps, from, count);
}

INLINE uint8_t to_alpha(int32_t sample, const Matrix *matrix)
{
    const uint8_t alpha = to_byte(scaled(sample, matrix->alpha_gain) + matrix->alpha_bias, LEVEL_BITS);
    return (uint8_t)MIN(alpha, matrix->opacity);
}

static void interleave(Output out, uint8_t planes[4][BLOCK], int count)
{
    uint8_t *pixels = out.pixels;
    if (out.bytes == 4) {
        for (int i = 0; i < count; i++)
            for (int c = 0; c < 4; c++)
                pixels[4 * i + c] = planes[c][i];
    } else {
        for (int i = 0; i < count; i++)
            for (int c = 0; c < 3; c++)
                pixels[3 * i + c] = planes[c][i];
    }
}

static const int16_t *mix(int16_t *mixed, Line line, int from, int count)
{
    if (!line.share)
        return line.above ? line.above + from : NULL;
    for (int i = 0; i < count; i++) {
        const int16_t above = line.above[from + i], below = line.below[from + i];
        mixed[i] =
            (int16_t)(above + (((below - above) * line.share + (1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS));
    }
    return mixed;
}

static void shade(Output out, const Line lines[4], const Matrix *matrix, int count)
{
    for (int done = 0; done < count; done += BLOCK) {
        const int n = MIN(BLOCK, count - done);
        uint8_t planes[4][BLOCK];
        int16_t mixed[4][BLOCK];
        const int16_t *rows[4];
        for (int c = 0; c < 4; c++)
            rows[c] = mix(mixed[c], lines[c], done, n);
        for (int c = 0; c < 3; c++) {
            int32_t levels[BLOCK];
            for (int i = 0; i < n; i++)
                levels[i] = matrix->biases[c];
            for (int k = 0; k < 3; k++) {
                /* Products of two words are the ones that every vector unit can form. */
                const int32_t gain = matrix->gains[c][k];
                const int16_t whole = (int16_t)(gain / (1 << GAIN_BITS)),
                              rest = (int16_t)(gain % (1 << GAIN_BITS));
                for (int i = 0; rest && i < n; i++)
                    levels[i] += scaled(rows[k][i], rest);
                for (int i = 0; whole && i < n; i++)
                    levels[i] += rows[k][i] * whole;
            }
            for (int i = 0; i < n; i++)
                planes[c][i] = to_byte(levels[i], matrix->level_bits);
        }
        memset(planes[ALPHA], matrix->opacity, (size_t)n);
        for (int i = 0; rows[ALPHA] && i < n; i++)
            planes[ALPHA][i] = to_alpha(rows[ALPHA][i], matrix);
        interleave(skip(out, done), planes, n);
    }
}

static void shade_doubled_row(Output out, const Doubled *in, int row, const Matrix *matrix, int count)
{
    /* Quarters of the neighbour on that side, for the left and the right pixel of a pair. */
    const int16_t left = in->doubling == DOUBLE_CENTERED, right = in->doubling == DOUBLE_COSITED ? 2 : left;
    const int odd = in->from % 2;
    for (int done = 0; done < count; done += BLOCK) {
        const int n = MIN(BLOCK, count - done);
        int16_t samples[3][BLOCK + 2];
        const Line lines[4] = {
            {.above = samples[0]}, {.above = samples[1] + odd}, {.above = samples[2] + odd}};
        read_samples(samples[0], in->luma, in->luma_rows[row], in->from + done, n);
        for (int c = 0; c < 2; c++) {
            const int16_t *half = in->chroma[row][c] + done / 2;
            for (int i = 0; i < (odd + n + 1) / 2; i++) {
                samples[c + 1][2 * i] = (int16_t)(((4 - left) * half[i] + left * half[i - 1] + 2) >> 2);
                samples[c + 1][2 * i + 1] = (int16_t)(((4 - right) * half[i] + right * half[i + 1] + 2) >> 2);
            }
        }
        shade(skip(out, done), lines, matrix, n);
    }
}

static void shade_doubled(Output out, const Doubled *in, const Matrix *matrix, int count)
{
    for (int row = 0; row < in->rows; row++)
        shade_doubled_row(skip_rows(out, row, in->out_stride), in, row, matrix, count);
}

static void swizzle(Output out, const uint8_t *in, int step, const int picks[4], int count)
{
    const int first = picks[0], second = picks[1], third = picks[2], alpha = picks[ALPHA];
    for (int i = 0; i < count; i++, in += step, out.pixels += out.bytes) {
        out.pixels[0] = in[first];
        out.pixels[1] = in[second];
        out.pixels[2] = in[third];
        if (out.bytes == 4)
            out.pixels[ALPHA] = alpha < 0 ? 255 : in[alpha];
    }
}

static void fill(Output out, const uint8_t color[4], int count)
{
    uint8_t pixel[4];
    memcpy(pixel, color, 4);
    if (out.bytes == 4) {
        for (int i = 0; i < count; i++)
            memcpy(out.pixels + 4 * i, pixel, 4);
    } else {
        for (int i = 0; i < count; i++)
            memcpy(out.pixels + 3 * i, pixel, 3);
    }
}

INLINE void blend_pixel(uint8_t *below, const uint8_t *color, unsigned alpha)
{
    for (int c = 0; c < 3; c++) /* x * 257 >> 16, with this rounding, is x / 255 to the nearest */
        below[c] = (uint8_t)((alpha * color[c] + (255 - alpha) * below[c] + 128) * 257 >> 16);
}

static void blend(Output out, const uint8_t *in, int count)
{
    for (int i = 0; i < count; i++)
        blend_pixel(skip(out, i).pixels, in + 4 * i, in[4 * i + ALPHA]);
}

static void blend_mask(Output out, const uint8_t *mask, const uint8_t color[4], const Matrix *matrix,
                       int count)
{
    for (int i = 0; i < count; i++) {
        const uint8_t alpha = to_alpha(to_sample((unsigned)mask[i] << 8), matrix);
        if (alpha)
            blend_pixel(skip(out, i).pixels, color, alpha);
    }
}

static void reverse(uint8_t *out, const uint8_t *in, int count)
{
    for (int i = 0; i < count; i++)
        memcpy(out + 4 * i, in + 4 * (count - 1 - i), 4);
}

static void transpose(Output out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int columns,
                      int rows)
{
    for (int x = 0; x < columns; x++) {
        uint8_t *pixels = out.pixels + x * out_stride;
        for (int y = 0; y < rows; y++) {
            if (out.bytes == 4)
                memcpy(pixels + 4 * y, in + y * in_stride + 4 * x, 4);
            else
                memcpy(pixels + 3 * y, in + y * in_stride + 4 * x, 3);
        }
    }
}

static void fence(void) {}

#define TARGET
enum { LANES = 1 };
typedef float Floats;
typedef uint32_t Ints;

#define splat(x) ((float)(x))
#define load_floats(at) (*(at))
#define load_samples(at) ((float)*(at))
#define store_floats(at, x) (*(at) = (x))
#define store_ints(at, x) (*(at) = (x))
#define sum(a, b) ((a) + (b))
#define difference(a, b) ((a) - (b))
#define product(a, b) ((a) * (b))
#define quotient(a, b) ((a) / (b))
#define root sqrtf
#define to_ints(x) ((uint32_t)(int32_t)(x))
#define to_pixels(first, green, last) ((first) | (green) << 8 | (last) << 16 | 0xff000000u)

INLINE float least(float a, float b)
{
    return a < b ? a : b;
}

INLINE float greatest(float a, float b)
{
    return a > b ? a : b;
}

#include "stage_loops.h"

const Kernels yk_portable = {
    .name = "portable",
    .down = down,
    .across = across,
    .shade = shade,
    .shade_doubled = shade_doubled,
    .widen_line = widen_line,
    .widen_words = widen_words,
    .run_stages = run_stages,
    .swizzle = swizzle,
    .fill = fill,
    .blend = blend,
    .blend_mask = blend_mask,
    .reverse = reverse,
    .transpose = transpose,
    .fence = fence,
};
