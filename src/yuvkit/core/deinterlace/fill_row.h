/* The filter for one missing row, written once over a tier's vector operations on unsigned lanes of BITS:
 *
 *   MEAN rounds up; SUM and EXCESS (a - b) saturate; LEAST, OR, AND; RIGHT shifts;
 *   IF_ABOVE(a, b, yes, no) selects by a > b; LOAD, STORE and ALL make and write a Vector of LANES; PREFETCH.
 *
 * Each tier includes this with BITS as 8 and as 16, which defines fill_8 and fill_16 for `width` >= LANES.
 */
#define Word JOIN(JOIN(uint, BITS), _t)
#define WORDS(row) LOAD((const Word *)in.row + x)
#define CODES(row) (BITS == 8 ? WORDS(row) : AND(WORDS(row), top))
#define DISTANCE(a, b) OR(EXCESS(a, b), EXCESS(b, a))
#define QUARTER(a) MEAN(RIGHT(a, 1), ALL(0))

static TARGET void JOIN(fill_, BITS)(void *out, const Rows *rows, ptrdiff_t width, const Field *field)
{
    const Rows in = *rows;
    const bool second = field->second;
    const Vector top = ALL(((1 << field->depth) - 1) << field->shift); /* codes stay where they lie */
    const Vector most_detail = ALL(MOST_DETAIL << (field->depth + field->shift) >> 8);
    FOR_BLOCKS(x, width, LANES)
    {
        for (int i = 0; i < NEXT_ROWS; i++) /* rows are too short for the processor to find them in time */
            PREFETCH((const Word *)in.next[i] + x);
        STORE((Word *)in.copy + x, WORDS(kept[2]));
        const Vector above = CODES(kept[1]), below = CODES(kept[2]);
        const Vector now = CODES(other[1]), was = CODES(other_was[1]);
        Vector temporal = now, around = MEAN(CODES(other[0]), CODES(other[2]));
        if (!second) {
            temporal = MEAN(now, was);
            around = MEAN(around, MEAN(CODES(other_was[0]), CODES(other_was[2])));
        }

        /* Lanes have no sign, so what raises the estimate and what lowers it are kept apart. */
        const Vector between = MEAN(above, below), outer = MEAN(CODES(kept[0]), CODES(kept[3]));
        const Vector step = DISTANCE(above, below), contrast = SUM(step, DISTANCE(between, outer));
        const Vector up = MEAN(EXCESS(between, outer), LEAST(EXCESS(temporal, around), contrast));
        const Vector down = MEAN(EXCESS(outer, between), LEAST(EXCESS(around, temporal), contrast));
        const Vector spatial = EXCESS(LEAST(SUM(between, QUARTER(up)), top), QUARTER(down));

        const Vector above_was = CODES(kept_was[0]), below_was = CODES(kept_was[1]);
        const Vector change = SUM(DISTANCE(above, above_was), DISTANCE(below, below_was));
        const Vector motion = SUM(change, DISTANCE(now, was));
        const Vector detail = LEAST(SUM(step, DISTANCE(temporal, around)), most_detail);

        /* As motion grows, two values step in turn from the temporal estimate to the spatial one. */
        const Vector half = MEAN(temporal, spatial);
        Vector early = IF_ABOVE(motion, RIGHT(detail, 3), half, temporal);
        Vector late = IF_ABOVE(motion, RIGHT(detail, 2), half, temporal);
        early = IF_ABOVE(motion, RIGHT(detail, 1), spatial, early);
        late = IF_ABOVE(motion, detail, spatial, late);
        STORE((Word *)out + x, AND(MEAN(early, late), top));
    }
}

#undef BITS
