/* Unpacking. A tier includes this once it has defined what mosaic_loops.h needs, a `Picker`, and UNPACK, the
 * name of its function. */

/* `vectors` of a row's repeat at a time, so that their tables stay in registers. */
TIER INLINE void unpack_terms(uint8_t *out, const uint8_t *in, const Packing *packing, ptrdiff_t repeats,
                              ptrdiff_t ahead, const int term_count, const int shift, const int vectors)
{
    const ptrdiff_t samples = 8 * packing->blocks, length = packing->length;
    for (int at = 0; at < samples; at += vectors * LANES) {
        Picker pickers[3][2];
        Words factors[3][2], masks[3][2];
        for (int v = 0; v < vectors; v++) {
            for (int t = 0; t < term_count; t++) {
                const Term *term = &packing->terms[t];
                pickers[v][t] = picker(term, at + v * LANES);
                factors[v][t] = load(term->factors + at + v * LANES);
                masks[v][t] = load(term->masks + at + v * LANES);
            }
        }
        const ptrdiff_t later = ahead + packing->terms[0].offsets[at / 8];
        for (ptrdiff_t i = 0; i < repeats; i++) {
            const uint8_t *repeat = in + i * length;
            for (int v = 0; v < vectors; v++) {
                if (v != 1)
                    fetch_ahead(repeat, later + 32 * v);
                Words sum = both(low_product(pick(repeat, &pickers[v][0]), factors[v][0]), masks[v][0]);
                if (term_count == 2) {
                    const Words moved = low_product(pick(repeat, &pickers[v][1]), factors[v][1]);
                    sum = add(sum, both(down(moved, shift), masks[v][1]));
                }
                store(out + 2 * (i * samples + at + v * LANES), sum);
            }
        }
    }
}

TIER void UNPACK(uint8_t *out, const uint8_t *in, const Packing *packing, ptrdiff_t repeats, ptrdiff_t ahead)
{
    const bool threes = packing->blocks % 6 == 0; /* three samples to a word repeat every three vectors */
    if (packing->term_count == 1 && threes)
        unpack_terms(out, in, packing, repeats, ahead, 1, 0, 3);
    else if (packing->term_count == 1)
        unpack_terms(out, in, packing, repeats, ahead, 1, 0, 1);
    else if (packing->shift)
        unpack_terms(out, in, packing, repeats, ahead, 2, 8, 1);
    else if (threes)
        unpack_terms(out, in, packing, repeats, ahead, 2, 0, 3);
    else
        unpack_terms(out, in, packing, repeats, ahead, 2, 0, 1);
}
