/* Demosaicing. A tier includes this once it has defined:
 *
 *     Words, LANES     a vector of unsigned 16-bit lanes, and their number
 *     TIER             the attribute that its functions need
 *     MOSAIC_LOOPS     the name of its table
 *
 * and the operations used below. `less` stops at zero, and `high_product` keeps the top 16 bits.
 */

TIER INLINE void split_as(const SplitRow *out, const uint8_t *in, const Mosaic *mosaic,
                          const Balance *balances, int first, int pairs, const int word_bytes,
                          const bool balanced)
{
    const Words raise = all(1 << (16 - mosaic->depth - mosaic->shift));
    const Words mask = all(0xffff << (16 - mosaic->depth)), white = all(MOSAIC_WHITE);
    const SplitRow row = *out;
    Words black[2], limit[2], scale[2], gain[2];
    for (int x = 0; x < 2; x++) {
        black[x] = all(balances[x].black), limit[x] = all(balances[x].limit);
        scale[x] = all(balances[x].scale), gain[x] = all(balances[x].gain);
    }
    for (int i = 0; i < pairs; i += LANES) {
        Words codes[2];
        fetch_ahead(in + 2 * word_bytes * i, PREFETCH_BYTES);
        if (word_bytes == 1) {
            const Words bytes = load(in + 2 * i);
            codes[0] = up(bytes, 8), codes[1] = both(bytes, all(0xff00));
        } else {
            load_pairs(in + 4 * i, codes);
            codes[0] = both(low_product(codes[0], raise), mask),
            codes[1] = both(low_product(codes[1], raise), mask);
        }
        for (int x = 0; x < 2; x++) {
            const Words lit = low_product(least(less(codes[x], black[x]), limit[x]), scale[x]);
            store(row.columns[x] + first + i,
                  balanced ? least(high_product(lit, gain[x]), white) : down(codes[x], 2));
        }
    }
}

TIER static void split(const SplitRow *out, const uint8_t *in, int word_bytes, const Mosaic *mosaic,
                       const Balance balances[2], int first, int pairs)
{
    const Balance none[2] = {{0, 0xff00, 1, 1 << 14}, {0, 0xff00, 1, 1 << 14}}; /* only a shift */
    if (word_bytes == 2)
        split_as(out, in, mosaic, balances, first, pairs, 2, true);
    else if (memcmp(balances, none, sizeof none))
        split_as(out, in, mosaic, balances, first, pairs, 1, true);
    else
        split_as(out, in, mosaic, balances, first, pairs, 1, false);
}

/* A sample, and the sums of those one and two away across and down, and one away on the diagonals. */
typedef struct {
    Words own, across1, across2, down1, down2, diagonal;
} Neighbours;

TIER INLINE Neighbours neighbours(const SplitRow rows[5], const int x, int i)
{
    const int west = i - 1 + x, east = i + x; /* in the columns of the other parity */
    const uint16_t *same = rows[2].columns[x], *other = rows[2].columns[!x];
    const uint16_t *above = rows[1].columns[!x], *below = rows[3].columns[!x];
    return (Neighbours){
        load(same + i),
        add(load(other + west), load(other + east)),
        add(load(same + i - 1), load(same + i + 1)),
        add(load(rows[1].columns[x] + i), load(rows[3].columns[x] + i)),
        add(load(rows[0].columns[x] + i), load(rows[4].columns[x] + i)),
        add(add(load(above + west), load(below + west)), add(load(above + east), load(below + east))),
    };
}

/* The filters of Malvar, He and Cutler, doubled, so that their results have 15 bits. For codes of up to 11
 * bits no shift drops anything. Each gives: this row's colour, green, and the next row's colour. */
TIER INLINE void at_color(Words result[3], Neighbours n)
{
    const Words far = add(n.across2, n.down2), quarter = down(far, 2);
    result[0] = add(n.own, n.own);
    result[1] = less(add(n.own, down(add(n.across1, n.down1), 1)), quarter);
    result[2] = less(add(add(n.own, down(n.own, 1)), down(n.diagonal, 1)), add(quarter, down(far, 3)));
}

TIER INLINE void at_green(Words result[3], Neighbours n)
{
    const Words own = add(n.own, down(n.own, 2)), diagonal = down(n.diagonal, 2);
    result[0] = less(add(add(own, n.across1), down(n.down2, 3)), add(diagonal, down(n.across2, 2)));
    result[1] = add(n.own, n.own);
    result[2] = less(add(add(own, n.down1), down(n.across2, 3)), add(diagonal, down(n.down2, 2)));
}

TIER INLINE Words as_byte(Words value)
{
    return down(add(value, all(64)), 7);
}

TIER INLINE Words as_word(Words value)
{
    value = least(value, all(2 * MOSAIC_WHITE));
    return add(add(value, value), down(value, 13));
}

TIER INLINE void interpolate_as(uint8_t *const out[3], const SplitRow split_rows[5], int first, int pairs,
                                const int parity, const bool red, const bool bgrx)
{
    uint8_t *const targets[3] = {out[0], out[1], out[2]};
    const SplitRow rows[5] = {split_rows[0], split_rows[1], split_rows[2], split_rows[3], split_rows[4]};
    const int r = red ? 0 : 2, b = 2 - r;
    for (int i = 0; i < pairs; i += LANES) {
        Words pixels[2][3];
        at_color(pixels[parity], neighbours(rows, parity, first + i));
        at_green(pixels[!parity], neighbours(rows, !parity, first + i));
        const Words *even = pixels[0], *odd = pixels[1];
        if (bgrx) {
            const Words blue[2] = {as_byte(even[b]), as_byte(odd[b])},
                        green[2] = {as_byte(even[1]), as_byte(odd[1])};
            const Words reds[2] = {as_byte(even[r]), as_byte(odd[r])};
            store_pixels(targets[0] + 8 * i, blue, green, reds);
        } else {
            store_pairs(targets[0] + 4 * i, as_word(even[r]), as_word(odd[r]));
            store_pairs(targets[1] + 4 * i, as_word(even[1]), as_word(odd[1]));
            store_pairs(targets[2] + 4 * i, as_word(even[b]), as_word(odd[b]));
        }
    }
}

TIER INLINE void interpolate_at(uint8_t *const out[3], bool bgrx, const SplitRow rows[5], bool red, int first,
                                int pairs, const int parity)
{
    uint8_t *const by_row[3] = {out[red ? 0 : 2], out[1], out[red ? 2 : 0]};
    if (!bgrx)
        interpolate_as(by_row, rows, first, pairs, parity, true, false);
    else if (red)
        interpolate_as(out, rows, first, pairs, parity, true, true);
    else
        interpolate_as(out, rows, first, pairs, parity, false, true);
}

TIER static void interpolate(uint8_t *const out[3], bool bgrx, const SplitRow rows[5], int parity, bool red,
                             int first, int pairs)
{
    if (parity)
        interpolate_at(out, bgrx, rows, red, first, pairs, 1);
    else
        interpolate_at(out, bgrx, rows, red, first, pairs, 0);
}

const MosaicLoops MOSAIC_LOOPS = {split, interpolate};
