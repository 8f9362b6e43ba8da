/* NEON: the two passes of scaling. */
#include "neon.h"

#ifdef YK_NEON

typedef struct {
    uint8x16_t shuffles[4];
    uint16x8_t mask;
    int16x8_t up;
    ptrdiff_t offsets[4];
} Reader;

/* Eight samples. `loads` is the source's, or 0 for a step of one byte. */
INLINE int16x8_t read8(const Reader *reader, const uint8_t *at, int loads)
{
    if (loads == 0)
        return bytes_to_samples(vld1_u8(at));
    uint8x16_t codes = vqtbl1q_u8(vld1q_u8(at), reader->shuffles[0]);
    for (int i = 1; i < loads; i++)
        codes = vqtbx1q_u8(codes, vld1q_u8(at + reader->offsets[i]), reader->shuffles[i]);
    return to_samples(vandq_u16(vshlq_u16(vreinterpretq_u16_u8(codes), reader->up), reader->mask));
}

INLINE int16x8_t round_and_pack(int bits, int32x4_t low, int32x4_t high)
{
    if (bits == WIDE_WEIGHT_BITS)
        return vcombine_s16(vrshrn_n_s32(low, WIDE_WEIGHT_BITS), vrshrn_n_s32(high, WIDE_WEIGHT_BITS));
    return vcombine_s16(vrshrn_n_s32(low, WEIGHT_BITS), vrshrn_n_s32(high, WEIGHT_BITS));
}

INLINE void down_as(int16_t *out, const Source *source, const Column *column, int from, int count, int loads)
{
    const ptrdiff_t stride = source->row_stride, step = source->step;
    const uint8_t *row = column->row + from * step;
    const int32_t *weights = column->weights;
    const int taps = column->taps;
    Reader reader;
    reader.mask = vdupq_n_u16((uint16_t)source->mask);
    reader.up = words(source->bytes ? 8 : source->places[0].up);
    for (int i = 0; i < loads; i++) {
        reader.shuffles[i] = vld1q_u8(source->shuffles[i]);
        reader.offsets[i] = source->load_offsets[i];
    }
    if (taps == 1) {
        FOR_BLOCKS(i, count, 8)
            vst1q_s16(out + i, read8(&reader, row + i * step, loads));
    } else if (taps == 2 && weights[0] > 0 && weights[1] > 0) {
        const int16x8_t share = words(-2 * weights[1]);
        FOR_BLOCKS(i, count, 8) {
            const uint8_t *at = row + i * step;
            vst1q_s16(out + i, lean(read8(&reader, at, loads), read8(&reader, at + stride, loads), share));
        }
    } else {
        FOR_BLOCKS(i, count, 16) {
            int32x4_t sums[4];
            for (int k = 0; k < 4; k++)
                sums[k] = vdupq_n_s32(0);
            for (int tap = 0; tap < taps; tap++) {
                for (int k = 0; k < 2; k++) {
                    const int16x8_t samples = read8(&reader, row + tap * stride + (i + 8 * k) * step, loads);
                    sums[2 * k] = vmlal_n_s16(sums[2 * k], vget_low_s16(samples), (int16_t)weights[tap]);
                    sums[2 * k + 1] = vmlal_high_n_s16(sums[2 * k + 1], samples, (int16_t)weights[tap]);
                }
            }
            for (int k = 0; k < 2; k++)
                vst1q_s16(out + i + 8 * k, round_and_pack(column->bits, sums[2 * k], sums[2 * k + 1]));
        }
    }
}

static void down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    if (source->step == 1)
        down_as(out, source, column, from, count, 0);
    else if (source->loads == 1)
        down_as(out, source, column, from, count, 1);
    else if (source->loads == 2)
        down_as(out, source, column, from, count, 2);
    else
        down_as(out, source, column, from, count, 4);
}

void yk_neon_down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    down_dense(down, out, source, column, from, count);
}

INLINE int16x8_t pick(const int16_t *at, uint8x16_t shuffle)
{
    return vreinterpretq_s16_u8(vqtbl1q_u8(vreinterpretq_u8_s16(vld1q_s16(at)), shuffle));
}

/* The four pixels from `pixel`, where in[0] is sample `base`. tables.c describes the order of the tables. */
INLINE int32x4_t weigh_four(const int16_t *in, ptrdiff_t base, const Axis *axis, ptrdiff_t pixel, Fetch fetch)
{
    const int32_t *first = axis->first + pixel;
    const ptrdiff_t within = pixel % GROUP, group = pixel - within, slot = within % 8 * 2 + within / 8 * 4;
    int32x4_t sums[4];
    for (int i = 0; i < 4; i++)
        sums[i] = vdupq_n_s32(0);
    for (int k = 0; k < axis->loads; k++) {
        const ptrdiff_t load = group * axis->loads + k * GROUP;
        for (int i = 0; fetch == FETCH_EACH && i < 4; i++) {
            const int16x8_t samples = vld1q_s16(in + (first[i] - base) + 8 * k);
            const int16x8_t weights =
                vld1q_s16(axis->factors + 8 * (load + (within % 8 + i) * 2 + within / 8));
            sums[i] = vmlal_high_s16(vmlal_s16(sums[i], vget_low_s16(samples), vget_low_s16(weights)),
                                     samples, weights);
        }
        if (fetch == FETCH_EACH)
            continue;
        const int16x8_t weights = vld1q_s16(axis->factors + 2 * (load + slot));
        int16x8_t pairs;
        if (fetch == FETCH_FOUR) {
            pairs = pick(in + (first[0] - base) + 2 * k, vld1q_u8(axis->shuffles + 4 * (group + slot)));
        } else {
            int32x2_t starts[4];
            for (int i = 0; i < 4; i++)
                starts[i] = vreinterpret_s32_s16(vld1_s16(in + (first[i] - base)));
            pairs = vreinterpretq_s16_s32(
                vcombine_s32(vzip1_s32(starts[0], starts[1]), vzip1_s32(starts[2], starts[3])));
        }
        sums[0] = vmlal_s16(sums[0], vget_low_s16(pairs), vget_low_s16(weights));
        sums[1] = vmlal_high_s16(sums[1], pairs, weights);
    }
    const int32x4_t half = vpaddq_s32(sums[0], sums[1]);
    return fetch == FETCH_EACH ? vpaddq_s32(half, vpaddq_s32(sums[2], sums[3])) : half;
}

INLINE void across_as(int16_t *out, const int16_t *in, const Axis *axis, int from, int count, Fetch fetch)
{
    const ptrdiff_t base = axis->first[from];
    for (ptrdiff_t i = from; i < from + count; i += 8, out += 8) {
        if (fetch == FETCH_EIGHT) {
            const int16_t *at = in + (axis->first[i] - base);
            const uint8x16_t shuffle = vld1q_u8(axis->shuffles + 2 * i);
            vst1q_s16(out, lean(pick(at, shuffle), pick(at + 1, shuffle), vld1q_s16(axis->factors + i)));
        } else {
            vst1q_s16(out, round_and_pack(axis->bits, weigh_four(in, base, axis, i, fetch),
                                          weigh_four(in, base, axis, i + 4, fetch)));
        }
    }
}

void yk_neon_across(int16_t *out, const int16_t *in, const Axis *axis, int from, int count)
{
    if (axis->fetch == FETCH_EIGHT)
        across_as(out, in, axis, from, count, FETCH_EIGHT);
    else if (axis->fetch == FETCH_FOUR)
        across_as(out, in, axis, from, count, FETCH_FOUR);
    else if (axis->fetch == FETCH_PAIR)
        across_as(out, in, axis, from, count, FETCH_PAIR);
    else if (axis->fetch == FETCH_EACH)
        across_as(out, in, axis, from, count, FETCH_EACH);
    else
        yk_portable.across(out, in, axis, from, count);
}

/* Neither sum can overflow: the coarse weights add up to at most 64, and the fine ones to 256. */
INLINE uint16x8_t weigh_pairs(uint8x16_t pairs, const uint8_t *weights)
{
    const uint8x16_t both = vld1q_u8(weights);
    return vpaddq_u16(vmull_u8(vget_low_u8(pairs), vget_low_u8(both)), vmull_high_u8(pairs, both));
}

static void across_bytes(int16_t *out, const uint8_t *row, const Windows *windows, int from, int count)
{
    const Windows tables = *windows;
    for (ptrdiff_t i = from; i < from + count; i += 8, out += 8) {
        const ptrdiff_t first = i / GROUP * tables.loads * 2 + i / 8 % 2;
        uint8x16_t pairs = vdupq_n_u8(0);
        for (ptrdiff_t half = first; half < first + 2 * tables.loads; half += 2)
            pairs =
                vqtbx1q_u8(pairs, vld1q_u8(row + tables.starts[half]), vld1q_u8(tables.shuffles + 16 * half));
        uint16x8_t sums = weigh_pairs(pairs, tables.coarse + 2 * i);
        if (tables.has_fine)
            sums = vrsraq_n_u16(sums, weigh_pairs(pairs, tables.fine + 2 * i), 8);
        vst1q_s16(out, vsubq_s16(vreinterpretq_s16_u16(sums), words(SAMPLE_CENTER)));
    }
}

void yk_neon_across_bytes(const ByteRows *rows, int from, int count)
{
    for (int i = 0; i < rows->count; i++)
        across_bytes(rows->out[i], rows->in[i], rows->windows, from, count);
}

#endif
