/* The float kernels, for any tier that defines the operations on `Floats` and `Words` that they use.
 *
 * A vector is LANES lanes of 16 bytes, and bytes are shuffled only within a lane.
 */
#include <string.h>

enum { WIDTH = 4 * LANES, ZERO_BYTE = 0x80 };

typedef enum { KIND_BYTES, KIND_BITS, KIND_FLOATS } Kind;

INLINE VECTOR Words load_lanes(const void *first, ptrdiff_t apart)
{
    const uint8_t *at[LANES];
    for (int k = 0; k < LANES; k++)
        at[k] = (const uint8_t *)first + k * apart;
    return load_each(at);
}

INLINE VECTOR Words load_starts(const uint8_t *row, const int32_t starts[LANES])
{
    const uint8_t *at[LANES];
    for (int k = 0; k < LANES; k++)
        at[k] = row + starts[k];
    return load_each(at);
}

INLINE VECTOR Floats values_of(Words words, Kind kind, Words mask)
{
    return kind == KIND_FLOATS ? as_floats(words)
                               : to_floats(kind == KIND_BITS ? and_words(words, mask) : words);
}

/* A lane's four samples come from one load of 16 bytes at the first, or from two, at the first and third. */
INLINE VECTOR Words read_words(const uint8_t *at, ptrdiff_t step, const Words orders[2], int loads)
{
    const Words first = shuffle(load_lanes(at, 4 * step), orders[0]);
    return loads == 1 ? first : or_words(first, shuffle(load_lanes(at + 2 * step, 4 * step), orders[1]));
}

INLINE VECTOR void down_kind(float *out, const Source *source, Rows rows, int from, int count, Kind kind,
                             int loads)
{
    const ptrdiff_t step = source->step, stride = source->row_stride;
    const Place place = source->places[0];
    const Words mask = same_words(source->mask >> place.up);
    const float scale = code_scale(source, source->places[0]);
    uint8_t bytes[2][16];
    memset(bytes, ZERO_BYTE, sizeof bytes);
    for (int i = 0; i < 16; i++) {
        const ptrdiff_t inside = kind == KIND_FLOATS ? i % 4 : i % 4 ? place.high : place.low;
        const int load = i * loads / 16;
        if (kind == KIND_FLOATS || i % 4 <= (kind == KIND_BITS))
            bytes[load][i] = (uint8_t)((i / 4 - 2 * load) * step + inside);
    }
    const Words orders[2] = {load_lanes(bytes[0], 0), load_lanes(bytes[1], 0)};
    const uint8_t *row = source->data + rows.first * stride + from * step;
    for (int tap = 0; tap < rows.taps; tap += 2, row += 2 * stride) {
        const bool two = tap + 1 < rows.taps;
        const Floats above = same_floats(rows.weights[tap] * scale);
        const Floats below = same_floats(rows.weights[tap + two] * scale);
        const ptrdiff_t ahead = 2 * stride;
        for (ptrdiff_t i = 0; i < count; i += WIDTH) {
            const uint8_t *at = row + i * step;
            Floats sum = multiply(values_of(read_words(at, step, orders, loads), kind, mask), above);
            prefetch_far(at, ahead);
            if (tap)
                sum = add(load_floats(out + i), sum);
            if (two) {
                const Words words = read_words(at + stride, step, orders, loads);
                sum = add(sum, multiply(values_of(words, kind, mask), below));
                prefetch_far(at + stride, ahead);
            }
            store_floats(out + i, sum);
        }
    }
}

static VECTOR void down(float *out, const Source *source, Rows rows, int from, int count)
{
    int body = 0;
    const int loads = source->step > 4 ? 2 : 1;
    if (source->dense) { /* whose step is at most 8 */
        const int readable = source->dense - from - (int)((16 + source->step - 1) / source->step - 4 / loads);
        body = MAX(0, MIN(count, readable)) / WIDTH * WIDTH;
    }
    if (body && holds_floats(source))
        down_kind(out, source, rows, from, body, KIND_FLOATS, 1);
    else if (body && source->bytes && loads == 1)
        down_kind(out, source, rows, from, body, KIND_BYTES, 1);
    else if (body && loads == 1)
        down_kind(out, source, rows, from, body, KIND_BITS, 1);
    else if (body && !source->bytes)
        down_kind(out, source, rows, from, body, KIND_BITS, 2);
    else
        body = 0;
    if (body < count)
        yk_output_portable.down(out + body, source, rows, from + body, count - body);
}

INLINE VECTOR void across_stride(float *out, const float *in, const Filter *filter, ptrdiff_t stride)
{
    const int32_t *first = filter->first;
    const float *weights = filter->weights;
    const int count = filter->count, low = filter->low;
    for (int i = 0; i < count; i += WIDTH, first += WIDTH, weights += WIDTH * stride) {
        Floats sums[4];
        for (ptrdiff_t tap = 0; tap < stride; tap += 4) {
            for (int k = 0; k < 4; k++) {
                const uint8_t *at[LANES];
                for (int j = 0; j < LANES; j++)
                    at[j] = (const uint8_t *)(in + (first[k + 4 * j] - low) + tap);
                const Floats values = as_floats(load_each(at));
                const Floats factors = as_floats(load_lanes(weights + k * stride + tap, 16 * stride));
                sums[k] = tap ? add(sums[k], multiply(values, factors)) : multiply(values, factors);
            }
        }
        store_floats(out + i, add_pairs(add_pairs(sums[0], sums[1]), add_pairs(sums[2], sums[3])));
    }
}

static VECTOR void across(float *out, const float *in, const Filter *filter)
{
    if (filter->stride == 4)
        across_stride(out, in, filter, 4);
    else
        across_stride(out, in, filter, MAX(8, filter->stride));
}

INLINE VECTOR void both_kind(float *out, const Source *source, Rows rows, const Pairs *pairs, int count,
                             Kind kind, int down, int across)
{
    const Words mask = same_words(source->mask >> source->places[0].up);
    const ptrdiff_t stride = source->row_stride,
                    ahead = 6 * stride; /* a row that the usual ratios will read */
    const uint8_t *row = source->data + rows.first * stride;
    const float scale = code_scale(source, source->places[0]);
    const Floats above = same_floats(rows.weights[0] * scale),
                 below = same_floats(rows.weights[down - 1] * scale);
    const Pairs tables = *pairs;
    for (ptrdiff_t block = 0; block < count; block += 16) { /* which spans a cache line at most */
        for (int k = 0; k < down; k++)
            prefetch_far(row + tables.starts[block / 4] + k * stride, ahead);
        for (int part = 0; part < 16; part += WIDTH) {
            const ptrdiff_t i = block + part;
            const int32_t *starts = tables.starts + block / 4 + part / 4;
            const Words upper = load_starts(row, starts),
                        lower = load_starts(row + (down - 1) * stride, starts);
            Floats terms[2];
            for (int k = 0; k < across; k++) {
                const Words order = load_words(tables.shuffles[k] + 4 * i);
                Floats sum = multiply(values_of(shuffle(upper, order), kind, mask), above);
                if (down == 2)
                    sum = add(sum, multiply(values_of(shuffle(lower, order), kind, mask), below));
                terms[k] = multiply(sum, load_floats(tables.weights[k] + i));
            }
            store_floats(out + i, across == 2 ? add(terms[0], terms[1]) : terms[0]);
        }
    }
}

INLINE VECTOR void both_taps(float *out, const Source *source, Rows rows, const Pairs *pairs, int count,
                             Kind kind)
{
    if (rows.taps == 2)
        both_kind(out, source, rows, pairs, count, kind, 2, 2);
    else if (pairs->taps == 2)
        both_kind(out, source, rows, pairs, count, kind, 1, 2);
    else
        both_kind(out, source, rows, pairs, count, kind, 1, 1);
}

static VECTOR void both(float *out, const Source *source, Rows rows, const Pairs *pairs, int count)
{
    if (source->bytes)
        both_taps(out, source, rows, pairs, count, KIND_BYTES);
    else
        both_taps(out, source, rows, pairs, count, KIND_BITS);
}

INLINE VECTOR void mix_terms(float *out, const float *const in[], const Floats gains[], int terms,
                             const Mix *mix, int count, bool stream)
{
    const Floats bias = same_floats(mix->bias), low = same_floats(mix->low), high = same_floats(mix->high);
    for (ptrdiff_t i = 0; i < count; i += WIDTH) {
        Floats sum = bias;
        for (int k = 0; k < terms; k++)
            sum = add(sum, multiply(load_floats(in[k] + i), gains[k]));
        put_floats(out + i, clip(sum, low, high), stream);
    }
}

static VECTOR void mix(float *out, float *const in[], int inputs, const Mix *mix, int count, Hints hints)
{
    const float *rows[MAX_PARTS];
    Floats gains[MAX_PARTS];
    const bool stream = hints.stream && (uintptr_t)out % 16 == 0;
    int terms = 0;
    for (int k = 0; k < inputs; k++) {
        rows[terms] = in[k];
        gains[terms] = same_floats(mix->gains[k]);
        terms += mix->gains[k] != 0;
    }
    if (terms == 1)
        mix_terms(out, rows, gains, 1, mix, count, stream);
    else if (terms == 2)
        mix_terms(out, rows, gains, 2, mix, count, stream);
    else if (terms == 3)
        mix_terms(out, rows, gains, 3, mix, count, stream);
    else
        mix_terms(out, rows, gains, terms, mix, count, stream);
}

INLINE VECTOR void pack_parts(uint8_t *out, const Packing *packing, int parts, int count)
{
    const Packing in = *packing;
    const Floats zero = same_floats(0), half = same_floats(0.5f);
    const ptrdiff_t size = in.bytes;
    uint8_t bytes[16] = {0};
    for (int i = 0, pixel = 0; pixel < 4; pixel++)
        for (int k = 0; k < size; k++)
            bytes[i++] = (uint8_t)(4 * pixel + (k ^ in.swapped));
    const Words order = load_lanes(bytes, 0);
    for (ptrdiff_t i = 0; i < count; i += WIDTH) {
        Words words = same_words(0);
        for (int k = 0; k < parts; k++) {
            const Floats value =
                add(clip(load_floats(in.values[k] + i), zero, same_floats(in.most[k])), half);
            words = or_words(words, shift_left(to_words(value), in.shifts[k]));
        }
        store_lanes(out + i * size, 4 * size, shuffle(words, order));
    }
}

static VECTOR void pack(uint8_t *out, const Packing *packing, int count)
{
    if (packing->count == 1)
        pack_parts(out, packing, 1, count);
    else if (packing->count == 2)
        pack_parts(out, packing, 2, count);
    else if (packing->count == 3)
        pack_parts(out, packing, 3, count);
    else
        pack_parts(out, packing, 4, count);
}

#ifdef store_halves
static VECTOR void to_half(uint16_t *out, const float *in, int count)
{
    for (ptrdiff_t i = 0; i < count; i += WIDTH)
        store_halves(out + i, load_floats(in + i));
}
#endif
