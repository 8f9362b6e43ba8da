/* The stages of scene/stages.py, written once for every tier.
 *
 * A tier includes this after defining TARGET, LANES, the types `Floats` and `Ints` of that many lanes, and
 * the operations below. Each is one IEEE operation, and none is fused, so all tiers give the same bits.
 */

#include <string.h>

#define EACH_VECTOR(i, count) for (int i = 0; i < (count); i += LANES)

/* Lookups follow so many pixels behind their indices, in one loop: they then run beside the arithmetic. */
enum { LAG = 2 * GROUP };

#ifdef __GNUC__
#define KEEP_SCALAR(x) __asm__("" : "+r"(x))
#else
#define KEEP_SCALAR(x)
#endif

/* NaN gives zero. */
INLINE TARGET Floats clipped(Floats x, float top)
{
    return least(greatest(x, splat(0)), splat(top));
}

/* The nearest whole number to x * scale. */
INLINE TARGET Ints scaled_up(Floats x, float scale)
{
    return to_ints(sum(product(x, splat(scale)), splat(0.5f)));
}

INLINE TARGET Ints rounded(Floats x, float scale)
{
    return scaled_up(clipped(x, 1), scale);
}

INLINE TARGET Floats weighed(const Block *block, int i, const float weights[3])
{
    const Floats red = product(load_floats(block->planes[0] + i), splat(weights[0]));
    const Floats green = product(load_floats(block->planes[1] + i), splat(weights[1]));
    return sum(sum(red, green), product(load_floats(block->planes[2] + i), splat(weights[2])));
}

static TARGET void widen_line(float *out, Line line, int from, int count)
{
    count = padded(count);
    const Floats center = splat(SAMPLE_CENTER), share = splat((float)line.share / (1 << WEIGHT_BITS));
    if (!line.share) {
        EACH_VECTOR(i, count)
            store_floats(out + i, sum(load_samples(line.above + from + i), center));
        return;
    }
    EACH_VECTOR(i, count) {
        const Floats above = load_samples(line.above + from + i), below = load_samples(line.below + from + i);
        store_floats(out + i, sum(sum(above, center), product(difference(below, above), share)));
    }
}

static TARGET void widen_words(float *out, const uint8_t *in, int count)
{
#ifdef __GNUC__
    for (int i = 0; i < 2 * count; i += 64) /* a few blocks on, which need not be valid */
        __builtin_prefetch((const void *)((uintptr_t)in + (uintptr_t)i + 8 * STAGE_BLOCK));
#endif
    for (ptrdiff_t i = 0; i < count; i++) {
        uint16_t code;
        memcpy(&code, in + 2 * i, sizeof code);
        out[i] = code;
    }
}

INLINE TARGET void affine(Block *block, Stage stage, bool gray, int count)
{
    const float *n = stage.numbers;
    if (gray) {
        const Floats gain = splat(n[0] + n[1] + n[2]);
        EACH_VECTOR(i, count)
            store_floats(block->planes[0] + i,
                         sum(product(load_floats(block->planes[0] + i), gain), splat(n[3])));
        return;
    }
    EACH_VECTOR(i, count) {
        Floats results[3];
        for (int c = 0; c < 3; c++)
            results[c] = sum(weighed(block, i, n + 4 * c), splat(n[4 * c + 3]));
        for (int c = 0; c < 3; c++)
            store_floats(block->planes[c] + i, results[c]);
    }
}

/* One group, by plain loads: a vector gather is slower on AMD's processors, and on Intel's that are patched
 * against Downfall. */
INLINE void look_up(void *out, const uint32_t *table, const uint32_t *indices)
{
    for (int i = 0; i < GROUP; i++) {
        uint32_t entry = table[indices[i]];
        KEEP_SCALAR(entry);
        memcpy((uint32_t *)out + i, &entry, sizeof entry);
    }
}

/* For one group of pixels. */
INLINE TARGET void find_indices(Block *block, Stage stage, bool by_root, int planes, int from)
{
    for (int c = 0; c < planes; c++) {
        EACH_VECTOR(i, GROUP) {
            const Floats x = clipped(load_floats(block->planes[c] + from + i), 1);
            store_ints(block->indices[c] + from + i, scaled_up(by_root ? root(x) : x, (float)stage.last));
        }
    }
}

INLINE TARGET void curve(Block *block, Stage stage, bool by_root, int planes, int count)
{
    for (int i = 0; i < count + LAG; i += GROUP) {
        if (i < count)
            find_indices(block, stage, by_root, planes, i);
        for (int c = 0; i >= LAG && c < planes; c++)
            look_up(block->planes[c] + (i - LAG), stage.table, block->indices[c] + (i - LAG));
    }
}

/* An entry, moved up by so many bytes. Those of its neighbours that this reads are zero. */
INLINE uint32_t level_at(const uint32_t *levels, uint32_t index, int up)
{
    uint32_t level;
    memcpy(&level, (const uint8_t *)(levels + index) - up, sizeof level);
    return level;
}

/* A last curve and `pack` at once. */
INLINE TARGET void curve_to_pixels(Block *block, Stage stage, bool gray, bool blue_first, int count)
{
    const uint32_t *first = block->indices[gray || !blue_first ? 0 : 2],
                   *green = block->indices[gray ? 0 : 1];
    const uint32_t *last = block->indices[gray || blue_first ? 0 : 2], *levels = stage.levels + 1;
    for (int i = 0; i < count + LAG; i += GROUP) {
        if (i < count)
            find_indices(block, stage, true, gray ? 1 : 3, i);
        for (int k = i - LAG; i >= LAG && k < i - LAG + GROUP; k++) {
            uint32_t pixel = 0xff000000u | level_at(levels, first[k], 0) | level_at(levels, green[k], 1) |
                             level_at(levels, last[k], 2);
            KEEP_SCALAR(pixel);
            block->pixels[k] = pixel;
        }
    }
}

INLINE TARGET void gain(Block *block, Stage stage, int count)
{
    float factors[STAGE_BLOCK];
    for (int from = 0; from < count + LAG; from += GROUP) {
        for (int i = from; from < count && i < from + GROUP; i += LANES) {
            const Floats x = root(clipped(weighed(block, i, stage.numbers), 1));
            store_ints(block->indices[0] + i, scaled_up(x, (float)stage.last));
        }
        if (from >= LAG)
            look_up(factors + (from - LAG), stage.table, block->indices[0] + (from - LAG));
    }
    EACH_VECTOR(i, count)
        for (int c = 0; c < 3; c++)
            store_floats(block->planes[c] + i,
                         product(load_floats(block->planes[c] + i), load_floats(factors + i)));
}

INLINE TARGET void roll_off(Block *block, Stage stage, int count)
{
    const Floats knee = splat(stage.numbers[0]), bend = splat(stage.numbers[2]);
    const Floats linear = splat(stage.numbers[4]), curved = splat(1 - stage.numbers[4]);
    const Floats own_share = splat(stage.numbers[3]), common_share = splat(1 - stage.numbers[3]);
    EACH_VECTOR(i, count) {
        Floats in[3], out[3];
        for (int c = 0; c < 3; c++)
            in[c] = load_floats(block->planes[c] + i);
        const Floats largest = greatest(greatest(in[0], in[1]), in[2]);
        for (int c = 0; c < 3; c++) {
            const Floats over = clipped(difference(in[c], knee), stage.numbers[1]);
            const Floats slope = sum(linear, quotient(curved, sum(product(over, bend), splat(1))));
            out[c] = sum(least(in[c], knee), product(over, slope));
        }
        const Floats ratio =
            quotient(greatest(greatest(out[0], out[1]), out[2]), greatest(largest, splat(1e-20f)));
        const Floats common = product(ratio, common_share);
        for (int c = 0; c < 3; c++)
            store_floats(block->planes[c] + i, sum(product(out[c], own_share), product(in[c], common)));
    }
}

INLINE TARGET void color_map(Block *block, Stage stage, bool gray, int count)
{
    for (int c = 0; !gray && c < 3; c++)
        EACH_VECTOR(i, count)
            store_floats(block->planes[c] + i, clipped(load_floats(block->planes[c] + i), 1));
    EACH_VECTOR(i, count) {
        const Floats luma = gray ? load_floats(block->planes[0] + i) : weighed(block, i, stage.numbers);
        store_ints(block->indices[0] + i, rounded(luma, (float)stage.last));
    }
    for (int i = 0; i < count; i += GROUP)
        look_up(block->pixels + i, stage.table, block->indices[0] + i);
}

INLINE TARGET void pack(Block *block, bool gray, bool blue_first, int count)
{
    const float *first = block->planes[gray || !blue_first ? 0 : 2], *green = block->planes[gray ? 0 : 1];
    const float *last = block->planes[gray || blue_first ? 0 : 2];
    EACH_VECTOR(i, count)
        store_ints(block->pixels + i,
                   to_pixels(rounded(load_floats(first + i), 255), rounded(load_floats(green + i), 255),
                             rounded(load_floats(last + i), 255)));
}

/* Stages are passed by value, so that the compiler knows that no store to the block can change them. */
static TARGET void run_stages(Block *block, const Program *program, int count)
{
    const bool gray = program->stays_gray;
    count = padded(count);
    for (const Stage *stage = program->stages; stage < program->stages + program->stage_count; stage++) {
        switch (stage->kind) {
        case STAGE_AFFINE:
            affine(block, *stage, gray, count);
            break;
        case STAGE_CURVE:
            curve(block, *stage, false, gray ? 1 : 3, count);
            break;
        case STAGE_ROOT_CURVE:
            if (stage->levels) {
                curve_to_pixels(block, *stage, gray, program->blue_first, count);
                return;
            }
            curve(block, *stage, true, gray ? 1 : 3, count);
            break;
        case STAGE_GAIN:
            gain(block, *stage, count);
            break;
        case STAGE_ROLL_OFF:
            roll_off(block, *stage, count);
            break;
        default:
            color_map(block, *stage, gray, count);
            return;
        }
    }
    pack(block, gray, program->blue_first, count);
}
