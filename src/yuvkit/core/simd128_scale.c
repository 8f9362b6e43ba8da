/* 128-bit vectors: the two passes of scaling. */
#include "simd128.h"

#ifdef YK_SIMD128

typedef struct {
    Vector shuffles[4], mask, up; /* the last is a factor that brings a code to the top of its word */
    ptrdiff_t offsets[4];
} Reader;

/* Eight codes as they lie, each in a word. `loads` is the source's, or 0 for a step of one byte. */
INLINE TARGET Vector read_words(const Reader *reader, const uint8_t *at, int loads)
{
    Vector codes = loads ? shuffle(load(at), reader->shuffles[0]) : zip_low(8, load_eight(at), longs(0));
    for (int i = 1; i < loads; i++)
        codes = or_bits(codes, shuffle(load(at + reader->offsets[i]), reader->shuffles[i]));
    return codes;
}

INLINE TARGET Vector read_samples(const Reader *reader, const uint8_t *at, int loads, bool bytes)
{
    const Vector codes = read_words(reader, at, loads);
    if (bytes)
        return bytes_to_samples(codes);
    return subtract(shift_down(and_bits(multiply(codes, reader->up), reader->mask), 2), words(SAMPLE_CENTER));
}

INLINE TARGET Vector round_longs(int bits, Vector low, Vector high)
{
    low = add_longs(low, longs(1 << (bits - 1)));
    high = add_longs(high, longs(1 << (bits - 1)));
    return bits == WIDE_WEIGHT_BITS ? narrow_longs(low, high, WIDE_WEIGHT_BITS)
                                    : narrow_longs(low, high, WEIGHT_BITS);
}

INLINE TARGET void mix_byte_rows(int16_t *out, const Reader *reader, const uint8_t *row, ptrdiff_t stride,
                                 ptrdiff_t step, const Column *column, int count, int loads, bool has_fine)
{
    const int32_t *weights = column->weights;
    const ptrdiff_t soon = column->ahead + ((column->ahead < 0) == (stride < 0) ? stride : 0);
    const Vector coarse = words(weights[0] >> 8 | (weights[1] & 0xff00));
    const Vector fine = words((weights[0] & 0xff) | (weights[1] & 0xff) << 8);
    FOR_BLOCKS(i, count, 16) {
        const uint8_t *at = row + i * step;
        prefetch(at, soon);
        for (int k = 0; k < 2; k++) {
            const Vector pairs =
                loads ? or_bits(read_words(reader, at + 8 * k * step, loads),
                                shift_up(read_words(reader, at + stride + 8 * k * step, loads), 8))
                : k   ? zip_high(8, load(at), load(at + stride))
                      : zip_low(8, load(at), load(at + stride));
            store(out + i + 8 * k, mix_bytes(pairs, coarse, fine, has_fine));
        }
    }
}

INLINE TARGET void weigh_rows(int16_t *out, const Reader *reader, const uint8_t *row, ptrdiff_t stride,
                              ptrdiff_t step, const Column *column, int count, int loads, bool bytes)
{
    const int taps = column->taps, bits = column->bits;
    Vector weights[MAX_VECTOR_TAPS / 2];
    for (int tap = 0; tap < taps; tap += 2) /* an odd last row is paired with itself at no weight */
        weights[tap / 2] = word_pairs(column->weights[tap], tap + 1 < taps ? column->weights[tap + 1] : 0);
    FOR_BLOCKS(i, count, 16) {
        Vector sums[4] = {longs(0), longs(0), longs(0), longs(0)};
        for (int tap = 0; tap < taps; tap += 2) {
            const uint8_t *a = row + tap * stride + i * step, *b = tap + 1 < taps ? a + stride : a;
            for (int k = 0; k < 2; k++) {
                const Vector above = read_samples(reader, a + 8 * k * step, loads, bytes);
                const Vector below = read_samples(reader, b + 8 * k * step, loads, bytes);
                sums[2 * k] =
                    add_longs(sums[2 * k], weigh_pairs(zip_low(16, above, below), weights[tap / 2]));
                sums[2 * k + 1] =
                    add_longs(sums[2 * k + 1], weigh_pairs(zip_high(16, above, below), weights[tap / 2]));
            }
        }
        for (int k = 0; k < 2; k++)
            store(out + i + 8 * k, round_longs(bits, sums[2 * k], sums[2 * k + 1]));
    }
}

INLINE TARGET void down_as(int16_t *out, const Source *source, const Column *column, int from, int count,
                           int loads, bool bytes)
{
    const ptrdiff_t stride = source->row_stride, step = loads ? source->step : 1, ahead = column->ahead;
    const uint8_t *row = column->row + from * step;
    const int32_t *weights = column->weights;
    Reader reader;
    reader.mask = words((int)source->mask);
    reader.up = words(1 << source->places[0].up);
    for (int i = 0; i < loads; i++) {
        reader.shuffles[i] = load(source->shuffles[i]);
        reader.offsets[i] = source->load_offsets[i];
    }
    if (column->taps == 1) {
        FOR_BLOCKS(i, count, 16) {
            prefetch(row + i * step, ahead);
            for (ptrdiff_t k = i; k < i + 16; k += 8)
                store(out + k, read_samples(&reader, row + k * step, loads, bytes));
        }
    } else if (column->taps > 2 || weights[0] < 0 || weights[1] < 0) {
        weigh_rows(out, &reader, row, stride, step, column, count, loads, bytes);
    } else if (bytes && weights[0] % 256 == 0) {
        mix_byte_rows(out, &reader, row, stride, step, column, count, loads, false);
    } else if (bytes) {
        mix_byte_rows(out, &reader, row, stride, step, column, count, loads, true);
    } else {
        const Vector share = words(-2 * weights[1]);
        FOR_BLOCKS(i, count, 8) {
            const uint8_t *at = row + i * step;
            const Vector above = read_samples(&reader, at, loads, false);
            store(out + i, lean(above, read_samples(&reader, at + stride, loads, false), share));
        }
    }
}

INLINE TARGET void down_by(int16_t *out, const Source *source, const Column *column, int from, int count,
                           int loads)
{
    if (source->bytes)
        down_as(out, source, column, from, count, loads, true);
    else
        down_as(out, source, column, from, count, loads, false);
}

static TARGET void down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    if (source->step == 1)
        down_as(out, source, column, from, count, 0, true);
    else if (source->loads == 1)
        down_by(out, source, column, from, count, 1);
    else if (source->loads == 2)
        down_by(out, source, column, from, count, 2);
    else
        down_by(out, source, column, from, count, 4);
}

void yk_simd128_down(int16_t *out, const Source *source, const Column *column, int from, int count)
{
    down_dense(down, out, source, column, from, count);
}

/* One quarter of a group, where in[0] is sample `base`. tables.c describes the order of the tables. */
INLINE TARGET Vector weigh_four(const int16_t *in, ptrdiff_t base, const Axis *axis, ptrdiff_t group,
                                int quarter, Fetch fetch, int loads)
{
    const int32_t *first = axis->first + group + 4 * quarter;
    const ptrdiff_t slot = quarter % 2 * 8 + quarter / 2 * 4;
    Vector sums[4] = {longs(0), longs(0), longs(0), longs(0)};
    for (int k = 0; k < loads; k++) {
        const ptrdiff_t start = group * loads + k * GROUP;
        if (fetch == FETCH_EACH) {
            for (int i = 0; i < 4; i++) {
                const Vector weights =
                    load(axis->factors + 8 * (start + (quarter % 2 * 4 + i) * 2 + quarter / 2));
                sums[i] = add_longs(sums[i], weigh_pairs(load(in + (first[i] - base) + 8 * k), weights));
            }
            continue;
        }
        Vector pairs;
        if (fetch == FETCH_FOUR) {
            pairs = shuffle(load(in + (first[0] - base) + 2 * k), load(axis->shuffles + 4 * (group + slot)));
        } else {
            Vector starts[4];
            for (int i = 0; i < 4; i++)
                starts[i] = load_eight(in + (first[i] - base));
            pairs = zip_low(64, zip_low(32, starts[0], starts[1]), zip_low(32, starts[2], starts[3]));
        }
        sums[0] = add_longs(sums[0], weigh_pairs(pairs, load(axis->factors + 2 * (start + slot))));
    }
    if (fetch != FETCH_EACH)
        return sums[0];
    return add_neighbors(add_neighbors(sums[0], sums[1]), add_neighbors(sums[2], sums[3]));
}

INLINE TARGET void across_as(int16_t *out, const int16_t *in, const Axis *shared, int from, int count,
                             Fetch fetch, int loads)
{
    const Axis axis = *shared; /* a copy, which the compiler knows that no store can change */
    const ptrdiff_t base = axis.first[from];
    for (ptrdiff_t group = from; group < from + count; group += GROUP) {
        for (int half = 0; half < 2; half++, out += 8) {
            const ptrdiff_t i = group + 8 * half;
            if (fetch == FETCH_EIGHT) {
                const int16_t *at = in + (axis.first[i] - base);
                const Vector picks = load(axis.shuffles + 2 * i);
                store(out,
                      lean(shuffle(load(at), picks), shuffle(load(at + 1), picks), load(axis.factors + i)));
            } else {
                store(out, round_longs(fetch == FETCH_EACH ? axis.bits : WEIGHT_BITS,
                                       weigh_four(in, base, &axis, group, 2 * half, fetch, loads),
                                       weigh_four(in, base, &axis, group, 2 * half + 1, fetch, loads)));
            }
        }
    }
}

TARGET void yk_simd128_across(int16_t *out, const int16_t *in, const Axis *axis, int from, int count)
{
    if (axis->fetch == FETCH_EIGHT)
        across_as(out, in, axis, from, count, FETCH_EIGHT, 1);
    else if (axis->fetch == FETCH_PAIR)
        across_as(out, in, axis, from, count, FETCH_PAIR, 1);
    else if (axis->fetch == FETCH_FOUR && axis->loads == 1)
        across_as(out, in, axis, from, count, FETCH_FOUR, 1);
    else if (axis->fetch == FETCH_FOUR)
        across_as(out, in, axis, from, count, FETCH_FOUR, axis->loads);
    else if (axis->fetch == FETCH_EACH)
        across_as(out, in, axis, from, count, FETCH_EACH, axis->loads);
    else
        yk_portable.across(out, in, axis, from, count);
}

/* No `loads` stands for halving. */
INLINE TARGET void across_bytes_as(const ByteRows *rows, int from, int count, int row_count, int loads,
                                   bool has_fine)
{
    const Windows windows = *rows->windows;
    const int32_t *starts = windows.starts + from / 8 * loads;
    const uint8_t *const in[2] = {rows->in[0], rows->in[row_count - 1]};
    int16_t *const out[2] = {rows->out[0], rows->out[row_count - 1]};
    const ptrdiff_t origin = windows.starts[0], ahead = rows->ahead;
    for (ptrdiff_t group = from; group < from + count; group += GROUP, starts += 2 * loads) {
        for (ptrdiff_t half = 0, i = group; half < 2; half++, i += 8) {
            const Vector coarse = load(windows.coarse + 2 * i), fine = load(windows.fine + 2 * i);
            Vector pairs[2];
            for (int r = 0; r < row_count; r++) {
                const uint8_t *first = in[r] + (loads ? starts[half] : origin + 2 * i);
                if (!half)
                    prefetch(first, ahead);
                pairs[r] = loads ? longs(0) : load(first);
                for (int k = 0; k < loads; k++) {
                    const Vector picks = load(windows.shuffles + 2 * (group * loads + GROUP * k + 8 * half));
                    pairs[r] = or_bits(pairs[r], shuffle(load(in[r] + starts[2 * k + half]), picks));
                }
            }
            for (int r = 0; r < row_count; r++)
                store(out[r] + (i - from), mix_bytes(pairs[r], coarse, fine, has_fine));
        }
    }
}

INLINE TARGET void across_bytes_by(const ByteRows *rows, int from, int count, int row_count)
{
    const Windows *windows = rows->windows;
    if (windows->halving && !windows->has_fine)
        across_bytes_as(rows, from, count, row_count, 0, false);
    else if (windows->loads == 1 && !windows->has_fine)
        across_bytes_as(rows, from, count, row_count, 1, false);
    else if (windows->loads == 1)
        across_bytes_as(rows, from, count, row_count, 1, true);
    else if (windows->loads == 2)
        across_bytes_as(rows, from, count, row_count, 2, true);
    else
        across_bytes_as(rows, from, count, row_count, 4, true);
}

TARGET void yk_simd128_across_bytes(const ByteRows *rows, int from, int count)
{
    if (rows->count == 2)
        across_bytes_by(rows, from, count, 2);
    else
        across_bytes_by(rows, from, count, 1);
}

#endif
