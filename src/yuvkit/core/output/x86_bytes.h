/* The integer kernels, written once for the x86 tiers. x86_loops.h describes the operations. */

enum { BYTES = 16 * LANES, LINE = 64 };

INLINE void prefetch_span(const uint8_t *at, int bytes, Hints hints)
{
    for (int done = 0; done < bytes; done += LINE)
        prefetch_far(at + done, hints.ahead);
}

static VECTOR void emit(uint8_t *out, const uint8_t *in, size_t bytes, Hints hints)
{
    if (!hints.stream || bytes < 4 * LINE) {
        memmove(out, in, bytes);
        return;
    }
    size_t at = (0 - (uintptr_t)out) % 16;
    if (at)
        memmove(out, in, at);
    for (; (uintptr_t)(out + at) % LINE; at += 16)
        _mm_stream_si128((__m128i *)(out + at), load16(in + at));
    for (; at + LINE <= bytes; at += LINE) {
        prefetch_far(in + at, hints.ahead);
        for (size_t k = 0; k < LINE; k += BYTES)
            WHOLE(stream)((Words *)(out + at + k), load_words(in + at + k));
    }
    for (; at + 16 <= bytes; at += 16)
        _mm_stream_si128((__m128i *)(out + at), load16(in + at));
    if (at < bytes)
        memmove(out + at, in + at, bytes - at);
}

static void finish(void)
{
    _mm_sfence();
}

/* Whether blocks that cover these bytes, the last overlapping the one before, can all be streamed. */
INLINE bool streams(Hints hints, const uint8_t *out, int bytes)
{
    return hints.stream && ((uintptr_t)out | (uintptr_t)bytes) % 16 == 0;
}

/* Words, clipped to bytes, in their order. */
INLINE VECTOR Words to_bytes(Words first, Words second)
{
    return after_packing(OP(packus_epi16)(first, second));
}

INLINE VECTOR Words low_bytes(Words words)
{
    return and_words(words, same_halves(0xff));
}

/* The sums of four rows of bytes: those of the low half of each lane, and those of the high half. */
INLINE VECTOR void weigh_four(Words sums[2], const Words rows[4], const uint8_t weights[4])
{
    const Words upper = same_halves(weights[0] | weights[1] << 8);
    const Words lower = same_halves(weights[2] | weights[3] << 8);
    sums[0] = OP(add_epi16)(OP(maddubs_epi16)(OP(unpacklo_epi8)(rows[0], rows[1]), upper),
                            OP(maddubs_epi16)(OP(unpacklo_epi8)(rows[2], rows[3]), lower));
    sums[1] = OP(add_epi16)(OP(maddubs_epi16)(OP(unpackhi_epi8)(rows[0], rows[1]), upper),
                            OP(maddubs_epi16)(OP(unpackhi_epi8)(rows[2], rows[3]), lower));
}

INLINE VECTOR Words drop_eighths(Words sums)
{
    return OP(mulhrs_epi16)(sums, same_halves(1 << 12));
}

/* Half a vector of bytes that lie two apart, from the low or the high halves of words. */
INLINE VECTOR Words weigh_alternate(const Eighths *in, ptrdiff_t at, int taps, bool high)
{
    if (taps == 1)
        return high ? OP(srli_epi16)(load_words(in->rows[0] + at - 1), 8)
                    : low_bytes(load_words(in->rows[0] + at));
    Words sum = same_words(0);
    for (int k = 0; k < taps; k++) {
        const Words weight = same_halves(in->weights[k] << 8 * high);
        sum = OP(add_epi16)(sum, OP(maddubs_epi16)(load_words(in->rows[k] + at - high), weight));
    }
    return drop_eighths(sum);
}

INLINE VECTOR void weigh_alternates(uint8_t *out, const Eighths in, int taps, int count, Hints hints)
{
    const bool stream = streams(hints, out, count);
    FOR_BLOCKS(i, count, BYTES) { /* no byte before the first is read, nor any after the last */
        if (taps == 1)
            prefetch_span(in.rows[0] + 2 * i, 2 * BYTES, hints);
        const Words first = weigh_alternate(&in, 2 * i, taps, false);
        put(out + i, to_bytes(first, weigh_alternate(&in, 2 * i + BYTES, taps, true)), stream);
    }
}

static VECTOR void weigh_bytes(uint8_t *out, const Eighths *rows, int step, int count, Hints hints)
{
    if (count < BYTES) {
        NARROWER.weigh_bytes(out, rows, step, count, hints);
    } else if (step == 2 && rows->weights[0] == 8) {
        weigh_alternates(out, *rows, 1, count, hints);
    } else if (step == 2) {
        weigh_alternates(out, *rows, 4, count, hints);
    } else {
        const Eighths in = *rows;
        const bool stream = streams(hints, out, count);
        FOR_BLOCKS(i, count, BYTES) {
            Words sums[2], bytes[4];
            for (int k = 0; k < 4; k++)
                bytes[k] = load_words(in.rows[k] + i);
            weigh_four(sums, bytes, in.weights);
            put(out + i, OP(packus_epi16)(drop_eighths(sums[0]), drop_eighths(sums[1])), stream);
        }
    }
}

static VECTOR void narrow(uint8_t *out, const uint8_t *in, unsigned mask, int shift, int count, Hints hints)
{
    const Words kept = same_halves(mask), half = same_halves(1 << shift >> 1);
    const __m128i bits = _mm_cvtsi32_si128(shift);
    if (count < BYTES) {
        NARROWER.narrow(out, in, mask, shift, count, hints);
        return;
    }
    FOR_BLOCKS(i, count, BYTES) {
        Words codes[2];
        prefetch_span(in + 2 * i, 2 * BYTES, hints);
        for (int k = 0; k < 2; k++)
            codes[k] = OP(srl_epi16)(
                OP(adds_epu16)(and_words(load_words(in + 2 * i + BYTES * k), kept), half), bits);
        put(out + i, to_bytes(codes[0], codes[1]), streams(hints, out, count));
    }
}

static VECTOR void interleave(uint8_t *out, const uint8_t *even, const uint8_t *odd, int count, Hints hints)
{
    if (count < BYTES) {
        NARROWER.interleave(out, even, odd, count, hints);
        return;
    }
    FOR_BLOCKS(i, count, BYTES) {
        const Words first = before_unpacking(load_words(even + i));
        const Words second = before_unpacking(load_words(odd + i));
        prefetch_far(even + i, hints.ahead);
        prefetch_far(odd + i, hints.ahead);
        put(out + 2 * i, OP(unpacklo_epi8)(first, second), streams(hints, out, 2 * count));
        put(out + 2 * i + BYTES, OP(unpackhi_epi8)(first, second), streams(hints, out, 2 * count));
    }
}

static VECTOR void split(uint8_t *even, uint8_t *odd, const uint8_t *in, int count, Hints hints)
{
    if (count < BYTES) {
        NARROWER.split(even, odd, in, count, hints);
        return;
    }
    FOR_BLOCKS(i, count, BYTES) {
        const Words first = load_words(in + 2 * i), second = load_words(in + 2 * i + BYTES);
        prefetch_span(in + 2 * i, 2 * BYTES, hints);
        put(even + i, to_bytes(low_bytes(first), low_bytes(second)), streams(hints, even, count));
        put(odd + i, to_bytes(OP(srli_epi16)(first, 8), OP(srli_epi16)(second, 8)),
            streams(hints, odd, count));
    }
}

/* Four pixels in each lane. */
INLINE VECTOR Words load_pixels(const uint8_t *at, int step, Room room)
{
    return step == 4 ? load_words(at) : load_triples(at, room);
}

/* For what `load_pixels` gave. The order's zeros are -8, which `in_lanes` leaves negative. */
INLINE VECTOR Words shuffle_pixels(Words pixels, const int8_t order[16], int step, Room room)
{
    return shuffle(pixels, step == 4 ? load_lanes(order, 0) : in_lanes(load_lanes(order, 0), room));
}

INLINE VECTOR Words two_gains(int16_t low, int16_t high)
{
    return same_words((uint16_t)low | (uint32_t)(uint16_t)high << 16);
}

/* Four vectors of 32-bit values, clipped to bytes, in their order. */
INLINE VECTOR Words quarters_to_bytes(const Words values[4])
{
    return after_packing_twice(
        OP(packus_epi16)(OP(packs_epi32)(values[0], values[1]), OP(packs_epi32)(values[2], values[3])));
}

static VECTOR void scale_bytes(uint8_t *out, const uint8_t *const rows[2], const uint16_t weights[2],
                               const Pairs *pairs, int count, Hints hints)
{
    const Words above = same_halves(weights[0]), below = same_halves(weights[1]);
    const uint8_t *upper = rows[0], *lower = rows[1];
    const Pairs tables = *pairs;
    for (ptrdiff_t i = 0; i < count; i += BYTES) {
        const int32_t *starts = tables.starts + i / 4;
        Words sums[4];
        for (int k = 0; k < LANES; k += 2) {
            prefetch_far(upper + starts[4 * k], hints.ahead);
            prefetch_far(lower + starts[4 * k], hints.ahead);
        }
        for (int k = 0; k < 4; k++, starts += LANES) {
            const Words order = load_words(tables.joined + 4 * (i + WIDTH * k));
            const Words taps =
                OP(add_epi16)(OP(mulhi_epu16)(shuffle(load_starts(upper, starts), order), above),
                              OP(mulhi_epu16)(shuffle(load_starts(lower, starts), order), below));
            const Words sum = OP(madd_epi16)(taps, load_words(tables.factors + 2 * (i + WIDTH * k)));
            sums[k] = OP(srli_epi32)(OP(add_epi32)(sum, same_words(1 << (WEIGHT_BITS + 6))), WEIGHT_BITS + 7);
        }
        store_words(out + i, quarters_to_bytes(sums));
    }
}

INLINE VECTOR uint32_t luma_spaced(uint8_t *out, const uint8_t *in, int step, const LumaGains *gains,
                                   int count, Hints hints)
{
    static const int8_t SPREAD[16] = {0, 1, 2, -8, 3, 4, 5, -8, 6, 7, 8, -8, 9, 10, 11, -8};
    uint32_t bytes;
    memcpy(&bytes, gains->small, sizeof bytes);
    const Words small = same_words(bytes), large = two_gains(gains->large[0], gains->large[1]);
    const Words bias = same_words(gains->bias);
    Words set = same_words(UINT32_MAX);
    FOR_BLOCKS(i, count, BYTES) {
        Words sums[4];
        prefetch_span(in + i * step, BYTES * step, hints);
        for (int k = 0; k < 4; k++) {
            const Room room = k == 0 ? ROOM_AFTER : k == 3 ? ROOM_BEFORE : ROOM_AROUND;
            const Words loaded = load_pixels(in + (i + WIDTH * k) * step, step, room);
            const Words pixels = step == 4 ? loaded : shuffle_pixels(loaded, SPREAD, step, room);
            const Words sum = OP(madd_epi16)(OP(maddubs_epi16)(pixels, small), large);
            sums[k] = OP(srai_epi32)(OP(add_epi32)(sum, bias), LUMA_BITS);
            set = step == 4 ? and_words(set, pixels) : set;
        }
        put(out + i, quarters_to_bytes(sums), streams(hints, out, count));
    }
    uint32_t words[WIDTH], all = UINT32_MAX;
    store_words(words, set);
    for (int k = 0; k < WIDTH; k++)
        all &= words[k];
    return all;
}

static VECTOR uint32_t rgb_luma(uint8_t *out, const uint8_t *in, int step, const LumaGains *gains, int count,
                                Hints hints)
{
    if (count < BYTES)
        return NARROWER.rgb_luma(out, in, step, gains, count, hints);
    return step == 3 ? luma_spaced(out, in, 3, gains, count, hints)
                     : luma_spaced(out, in, 4, gains, count, hints);
}

/* A vector of pixels, weighed down and then across: what each two give as an output's first two taps, and as
 * its last. */
INLINE VECTOR void weigh_pixels(Words sums[2], const Means *in, ptrdiff_t pixel, int step,
                                const Words weights[4], Room room)
{
    /* Each channel of two neighbours, side by side. */
    static const int8_t ORDERS[2][16] = {{0, 3, 1, 4, 2, 5, -8, -8, 6, 9, 7, 10, 8, 11, -8, -8},
                                         {0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15}};
    Words means[2];
    for (int k = 0; k < 2; k++) {
        const Words mean = OP(avg_epu8)(load_pixels(in->rows[k][0] + pixel * step, step, room),
                                        load_pixels(in->rows[k][1] + pixel * step, step, room));
        means[k] = shuffle_pixels(mean, ORDERS[step - 3], step, room);
    }
    for (int k = 0; k < 2; k++)
        sums[k] = OP(add_epi16)(OP(maddubs_epi16)(means[0], weights[2 * k]),
                                OP(maddubs_epi16)(means[1], weights[2 * k + 1]));
}

/* Pairs from `from` up to `to`, in whole vectors. */
INLINE VECTOR void chroma_blocks(uint8_t *out, Means in, int step, const uint8_t weights[4],
                                 const ChromaGains *gains, ptrdiff_t from, ptrdiff_t to)
{
    /* A pixel's four sums meet the two sets of gains in pairs, once as they lie and once swapped. */
    const int16_t *one = gains->gains[0], *other = gains->gains[1];
    const Words straight = OP(unpacklo_epi32)(two_gains(one[0], one[1]), two_gains(other[2], other[3]));
    const Words crossed = OP(unpacklo_epi32)(two_gains(one[2], one[3]), two_gains(other[0], other[1]));
    const Words bias = OP(unpacklo_epi32)(same_words(gains->biases[0]), same_words(gains->biases[1]));
    Words factors[4], sums[2];
    for (int k = 0; k < 4; k++)
        factors[k] = same_halves((weights[k & 2] | weights[k | 1] << 8) * in.weights[k % 2]);
    weigh_pixels(sums, &in, 2 * from, step, factors, ROOM_AFTER);
    uint32_t first[WIDTH];
    store_words(first, sums[0]);
    Words before = OP(unpacklo_epi32)(same_words(first[0]), same_words(first[1]));
    for (ptrdiff_t i = from; i < to; i += BYTES / 2) {
        Words pairs[4];
        for (int k = 0; k < 4; k++) {
            weigh_pixels(sums, &in, 2 * i + WIDTH * k + 2, step, factors, k < 3 ? ROOM_AROUND : ROOM_BEFORE);
            const Words mean = OP(add_epi16)(one_later(sums[0], before), sums[1]);
            const Words sum = OP(add_epi32)(OP(madd_epi16)(mean, straight),
                                            OP(madd_epi16)(OP(shuffle_epi32)(mean, 0xb1), crossed));
            pairs[k] = OP(srai_epi32)(OP(add_epi32)(sum, bias), GAIN_BITS + SUM_BITS);
            before = sums[0];
        }
        store_words(out + 2 * i, quarters_to_bytes(pairs));
    }
}

static VECTOR void rgb_chroma(uint8_t *out, const Means *in, int step, const uint8_t weights[4],
                              const ChromaGains *gains, int count)
{
    enum { PAIRS = BYTES / 2 };
    if (count < PAIRS) {
        NARROWER.rgb_chroma(out, in, step, weights, gains, count);
        return;
    }
    /* The last block overlaps the one before. */
    for (int from = 0, to = count / PAIRS * PAIRS;; from = count - PAIRS, to = count) {
        if (step == 3)
            chroma_blocks(out, *in, 3, weights, gains, from, to);
        else
            chroma_blocks(out, *in, 4, weights, gains, from, to);
        if (to == count)
            break;
    }
}
