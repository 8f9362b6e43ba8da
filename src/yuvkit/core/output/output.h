/* Planes to planes: what `convert` and `to_tensor` run. output/passes.py defines a pass.
 *
 * Any pass can be run in float32, on rows that stay in cache:
 *
 *     down, across   weigh an input's codes into one value for each output sample
 *     mix            applies the matrix and clips
 *     pack           rounds, and joins the components of a plane into its words
 *
 * The common passes to 8 bits have integer forms too, in bytes.c. Every kernel has one definition, in
 * portable.c, so no result depends on the tier or the threads.
 */
#ifndef YUVKIT_OUTPUT_H
#define YUVKIT_OUTPUT_H

#include "../kernels.h"

enum {
    MAX_PARTS = 4, /* inputs or outputs of a pass, and planes of a frame */
    FLOAT_DEPTH = 32,
    BLOCK = 64,     /* kernels work in whole blocks of this many samples, on scratch rows */
    SLACK = 64,     /* samples after the end of a scratch row */
    LUMA_BITS = 21, /* the fraction bits of luma from RGB */
    SUM_BITS = 5    /* the fraction bits of quarters down, and then eighths across */
};

/* Programs --------------------------------------------------------------------------------------------- */

/* Sample i is the sum of weights[i * stride + k] * code[first[i] + k]. Tables are padded to whole blocks. */
typedef struct {
    int count, taps;
    int stride;    /* taps, rounded up to a multiple of four */
    int low, high; /* the codes that it touches */
    bool run;      /* sample i is code low + i */
    bool single;   /* each sample is one code */
    bool convex;   /* each sample's weights are from 0 to 1, and add up to 1 */
    bool eighths;  /* at most four taps, whose weights are whole eighths from 0 to 1 */
    bool means;    /* and each sample has a `TwoMeans` */
    int32_t *first;
    float *weights;

    /* With `eighths`: from `halving_from` up to `halving_to`, weights repeat and taps move on by two. */
    int halving_from, halving_to;
} Filter;

/* Two taps straight from a row of the source. Each four samples find theirs in one load of 16 bytes. */
typedef struct {
    ptrdiff_t step; /* of the source that the tables are for */
    Place place;
    int taps;
    int32_t *starts;      /* [sample / 4]; NULL if there are no such tables */
    uint8_t *shuffles[2]; /* [tap][sample][4] */
    float *weights[2];    /* [tap][sample] */

    /* For bytes, with no weight below zero; otherwise NULL. Each code goes to the top of a word. */
    uint8_t *joined;  /* [sample][tap][2] */
    int16_t *factors; /* [sample][tap], in WEIGHT_BITS */
} Pairs;

typedef struct {
    Component component;
    const Filter *x, *y; /* along the output's rows, and down its columns */
    Pairs pairs;
} Input;

/* clip(bias + the sum of gains * inputs) */
typedef struct {
    float gains[MAX_PARTS], bias, low, high;
} Mix;

typedef struct {
    Component component;
    Mix mix;
    float background;
    bool floating; /* float16 or float32, by the depth */
    bool owner;    /* the pass writes every component of this plane, so it may write whole words */
} Result;

typedef enum { BLEND_NONE, BLEND_STRAIGHT, BLEND_PREMULTIPLIED } Blend;

typedef struct {
    Rect rect; /* in samples of its results */
    int lines; /* picture rows for each row of those */
    bool transposed;
    Blend blend;
    float alpha_gain; /* takes the last input to 0..1 */
    int input_count, result_count, filter_count;
    Input inputs[MAX_PARTS];
    Result results[MAX_PARTS];
    Filter filters[2 * MAX_PARTS];
} Pass;

typedef struct {
    Pass *passes;
    int count;
    /* The passes hold only if this component is at its largest code throughout `opaque_rect`. */
    bool needs_opaque;
    Component alpha;
    Rect opaque_rect;
} Conversion;

/* One call ----------------------------------------------------------------------------------------------- */

/* Some rows of a frame's planes. */
typedef struct {
    Grid planes[MAX_PARTS];
    int count;
    int top; /* the number of their first row; not 0 only for planes that are not subsampled */
} Strip;

/* The gain of a pixel's byte i is small[i] * large[i / 2], in LUMA_BITS: two multiply-adds, with no
 * unpacking. */
typedef struct {
    int8_t small[4];
    int16_t large[2];
    int32_t bias;
} LumaGains;

/* For the first and second byte of a pair: gains for a pixel's bytes in GAIN_BITS, and a bias in SUM_BITS
 * more. */
typedef struct {
    int16_t gains[2][4];
    int32_t biases[2];
} ChromaGains;

typedef enum { BY_FLOATS, BY_CODES, BY_RGB_LUMA, BY_RGB_CHROMA } Method;

/* A pass, with its memory. */
typedef struct {
    const Pass *pass;
    int top, bottom; /* the rows to make */
    int source_top, target_top;
    Source sources[MAX_PARTS], targets[MAX_PARTS];
    const Grid *planes[MAX_PARTS]; /* the targets' */
    bool stream;
    Method method;

    /* For the integer methods. */
    bool source_paired, target_paired; /* two components alternate in one plane */
    bool second_first;                 /* in the target */
    LumaGains luma;
    ChromaGains chroma;
    uint32_t opaque_bits; /* those of a pixel that must be set */
} Bound;

/* The source rows of one output row, with no zero weight at either end. */
typedef struct {
    int first, taps;
    const float *weights;
} Rows;

/* Kernels ------------------------------------------------------------------------------------------------ */

/* How the components of a plane join in a word of at most four bytes. */
typedef struct {
    int count, bytes;
    const float *values[MAX_PARTS];
    float most[MAX_PARTS];
    int shifts[MAX_PARTS];
    bool swapped; /* it is made of big-endian halves */
} Packing;

/* Up to four rows of bytes, weighed in eighths. Unused rows repeat the first, with no weight. */
typedef struct {
    const uint8_t *rows[4];
    uint8_t weights[4];
} Eighths;

/* Two means of two rows each, weighed in quarters. They are rounded to bytes, which halves the work, and
 * costs chroma less than a quarter of a code. */
typedef struct {
    const uint8_t *rows[2][2];
    uint8_t weights[2];
} Means;

/* How a kernel should treat memory. Neither field changes its result. */
typedef struct {
    ptrdiff_t ahead; /* from its input to source that will be needed soon, for prefetching */
    bool stream;     /* write past the cache; `Finish` must follow on the same thread */
} Hints;

/* Where four more bytes may be read, beside a vector's pixels. */
typedef enum { ROOM_BEFORE, ROOM_AFTER, ROOM_AROUND } Room;

typedef void ToHalf(uint16_t *out, const float *in, int count);
typedef void Emit(uint8_t *out, const uint8_t *in, size_t bytes, Hints hints);
typedef void Finish(void);
/* Bytes that lie `step` apart, which is 1 or 2. */
typedef void WeighBytes(uint8_t *out, const Eighths *in, int step, int count, Hints hints);
/* Little-endian words to bytes: (word & mask) >> shift, rounded. */
typedef void Narrow(uint8_t *out, const uint8_t *in, unsigned mask, int shift, int count, Hints hints);
typedef void Interleave(uint8_t *out, const uint8_t *even, const uint8_t *odd, int count, Hints hints);
typedef void Split(uint8_t *even, uint8_t *odd, const uint8_t *in, int count, Hints hints);
/* Two taps each way. The rows' weights add up to 1 << 15. */
typedef void ScaleBytes(uint8_t *out, const uint8_t *const rows[2], const uint16_t weights[2],
                        const Pairs *pairs, int count, Hints hints);
/* From pixels of 3 or 4 bytes. Returns the bits that are set in every pixel of 4. */
typedef uint32_t RgbLuma(uint8_t *out, const uint8_t *in, int step, const LumaGains *gains, int count,
                         Hints hints);
/* Pair i, from pixels 2 * i to 2 * i + 3. A vector tier reads those with no weight too. */
typedef void RgbChroma(uint8_t *out, const Means *in, int step, const uint8_t weights[4],
                       const ChromaGains *gains, int count);

typedef struct {
    void (*down)(float *out, const Source *source, Rows rows, int from, int count);
    void (*across)(float *out, const float *in, const Filter *filter);
    /* The same as `down` and then `across`. NULL in a tier where those are as fast. */
    void (*both)(float *out, const Source *source, Rows rows, const Pairs *pairs, int count);
    void (*mix)(float *out, float *const in[], int inputs, const Mix *mix, int count, Hints hints);
    void (*pack)(uint8_t *out, const Packing *packing, int count);
    ToHalf *to_half;

    Emit *emit;
    Finish *finish;
    WeighBytes *weigh_bytes;
    Narrow *narrow;
    Interleave *interleave;
    Split *split;
    ScaleBytes *scale_bytes;
    RgbLuma *rgb_luma;
    RgbChroma *rgb_chroma;
} OutputKernels;

/* portable.c's. */
ToHalf yk_to_half;
Emit yk_emit;
Finish yk_finish;
WeighBytes yk_weigh_bytes;
Narrow yk_narrow;
Interleave yk_interleave;
Split yk_split;
ScaleBytes yk_scale_bytes;
RgbLuma yk_rgb_luma;
RgbChroma yk_rgb_chroma;

extern const OutputKernels yk_output_portable, yk_output_sse41, yk_output_avx2, yk_output_avx512,
    yk_output_neon;

/* A thread's rows. */
typedef struct {
    const OutputKernels *kernels;
    float *inputs[MAX_PARTS], *results[MAX_PARTS], *wide, *spare;
    bool translucent;
} Scratch;

INLINE int whole_blocks(int count)
{
    return (count + BLOCK - 1) / BLOCK * BLOCK;
}

/* Weights in eighths as two means: the taps of each, and the first one's quarters. Those are 0 if it cannot
 * be. */
typedef struct {
    int taps[2][2], quarters;
} TwoMeans;

INLINE TwoMeans two_means(const float weights[4])
{
    int taps[8] = {0}, count = 0; /* one for each eighth; opposite ones make a mean */
    for (int tap = 0; tap < 4; tap++)
        for (int left = (int)(8 * weights[tap]); left > 0 && count < 8; left--)
            taps[count++] = tap;
    TwoMeans means = {{{taps[0], taps[7]}, {taps[3], taps[4]}}, 1};
    for (int i = 1; i < 3; i++) {
        if (taps[i] == taps[0] && taps[7 - i] == taps[7])
            means.quarters++;
        else if (taps[i] != taps[3] || taps[7 - i] != taps[4])
            return (TwoMeans){.quarters = 0};
    }
    return means;
}

INLINE Rows rows_of(const Filter *filter, int index, int source_top)
{
    static const float whole = 1;
    if (filter->run)
        return (Rows){filter->low + index - source_top, 1, &whole};
    Rows rows = {filter->first[index] - source_top, filter->taps,
                 filter->weights + (ptrdiff_t)index * filter->stride};
    while (rows.taps > 1 && rows.weights[rows.taps - 1] == 0)
        rows.taps--;
    for (; rows.taps > 1 && rows.weights[0] == 0; rows.taps--)
        rows.first++, rows.weights++;
    return rows;
}

INLINE bool pairs_fit(const Pairs *pairs, const Source *source)
{
    return pairs->starts && pairs->step == source->step && pairs->place.low == source->places[0].low &&
           pairs->place.high == source->places[0].high;
}

/* A source of floats has no mask. */
INLINE bool holds_floats(const Source *source)
{
    return source->mask == 0;
}

/* What the bits of a code, as they lie in `high` : `low`, are multiplied by to give the code. */
INLINE float code_scale(const Source *source, Place place)
{
    const unsigned mask = source->mask >> place.up;
    return source->bytes || holds_floats(source) ? 1.0f : 1.0f / (float)(mask & (0u - mask));
}

INLINE uint8_t *target_row(const Bound *bound, int result, int y)
{
    const Source *target = &bound->targets[result];
    return (uint8_t *)target->data + (y - bound->target_top) * target->row_stride;
}

/* program.c: start from zeroed passes, add filters, fill in the rest, then finish each. */
const char *yk_add_filter(Pass *pass, int count, int taps, const int32_t *first, const float *weights);
const char *yk_finish_pass(Pass *pass, int word_bytes);
void yk_free_pass(Pass *pass);

/* run.c: makes the picture rows from `top` up to `bottom`. `done` is false if alpha was not opaque. */
const char *yk_convert(const Conversion *conversion, const Strip *source, const Strip *target, int top,
                       int bottom, int threads, bool *done);

/* floats.c */
void yk_float_row(const Bound *bound, int y, Scratch *scratch);

/* bytes.c */
void yk_choose_method(Bound *bound);
void yk_integer_row(const Bound *bound, int y, Scratch *scratch);

#endif
