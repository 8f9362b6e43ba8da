/* The pixel loops that each tier provides. A vector tier hands what it has no loop for to `yk_portable`. */
#ifndef YUVKIT_KERNELS_H
#define YUVKIT_KERNELS_H

#include "core.h"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define YK_AVX2 1
#define YK_SIMD128 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define YK_NEON 1
#define YK_SIMD128 1
#endif

/* Rows of samples are scratch memory, with this many readable samples of any value after their end. */
enum { ROW_SLACK = 64 };

enum { MAX_VECTOR_TAPS = 512 };

enum { TILE_HEIGHT = 96 }; /* the most rows that are transposed at once */

/* The source rows of one output row, with no zero weight at either end. */
typedef struct {
    const uint8_t *row;
    const int32_t *weights;
    int taps, bits;
    int fresh_rows;  /* so many at the end were not needed by the last output row */
    ptrdiff_t ahead; /* from each of those to a row that will be needed soon, for prefetching */
} Column;

/* Source that a later row needs. Shading may prefetch it, since memory stands idle while that works. */
typedef struct {
    const uint8_t *rows[4]; /* two of the first channel, and one of each other; or NULL */
    ptrdiff_t steps[2];     /* along those, for every 32 pixels */
} Later;

/* A channel's samples for one output row: `above`, moved towards `below` by `share` unless that is 0. */
typedef struct {
    const int16_t *above, *below;
    int share; /* in WEIGHT_BITS */
    Later later;
} Line;

/* Rows of bytes that scale alike. Two at once share the loads of their tables. */
typedef struct {
    const Windows *windows;
    int count;
    const uint8_t *in[2]; /* at sample 0 */
    int16_t *out[2];
    ptrdiff_t ahead;
} ByteRows;

enum { BATCH = 4 };

/* Rows of luma in the caller's memory, each with two rows of chroma at half its width. They come in batches,
 * since a short row costs less than setting up for it. */
typedef struct {
    const Source *luma;
    Doubling doubling;
    int from, rows;
    ptrdiff_t ahead, out_stride;
    const uint8_t *luma_rows[BATCH];
    const int16_t *chroma[BATCH][2]; /* item 0 is chroma `from / 2`, and there is one more on either side */
} Doubled;

typedef enum {
    LAYOUT_OTHER,
    LAYOUT_PLANAR,     /* three planes of bytes */
    LAYOUT_BYTE_PAIRS, /* luma, and pairs of chroma */
    LAYOUT_WORD_PAIRS, /* the same, in the top bits of little-endian words */
    LAYOUT_PACKED      /* four bytes for two pixels */
} Layout;

/* One or two rows of luma and the chroma that they repeat, all in the caller's memory, from an even pixel. */
typedef struct {
    Layout layout;
    const Source *sources;
    const uint8_t *luma[2], *chroma[2];
    ptrdiff_t luma_ahead, chroma_ahead;
    int rows;
} Repeated;

typedef struct {
    uint8_t *pixels;
    int bytes;   /* in a pixel: 3 or 4 */
    bool stream; /* a hint to write past the cache; `fence` must follow */
} Output;

enum { STAGE_BLOCK = 256 };

/* Part of a row on its way through the stages. Loops run on to the end of their last group. */
typedef struct {
    float planes[4][STAGE_BLOCK];
    uint32_t indices[3][STAGE_BLOCK], pixels[STAGE_BLOCK];
} Block;

/* Samples `from` to `from + count` of the weighed rows. */
typedef void Down(int16_t *out, const Source *source, const Column *column, int from, int count);
/* Pixels `from` to `from + count`, both multiples of GROUP. in[0] is sample axis->first[from]. */
typedef void Across(int16_t *out, const int16_t *in, const Axis *axis, int from, int count);
/* The same from the caller's memory. */
typedef void AcrossBytes(const ByteRows *rows, int from, int count);
/* lines[ALPHA].above may be NULL. */
typedef void Shade(Output out, const Line lines[4], const Matrix *matrix, int count);
/* All three steps at once, for a MATRIX_LUMA or MATRIX_CROSSED at its own width. */
typedef void ShadeDoubled(Output out, const Doubled *in, const Matrix *matrix, int count);
/* The same where chroma is only repeated. `count` is even, and at least 32. */
typedef void ShadeRepeated(Output out, ptrdiff_t out_stride, const Repeated *in, const Matrix *matrix,
                           int count);

/* The same for an area of a program that has `periods`, from sources of bytes. */
typedef void ShadePeriodic(Output out, ptrdiff_t out_stride, const Quad *quad, Rect area);

/* Pixels of `step` bytes, 3 or 4, with their bytes picked in a new order. picks[ALPHA] < 0 gives 255. */
typedef void Swizzle(Output out, const uint8_t *in, int step, const int picks[4], int count);
static const int IN_ORDER[4] = {0, 1, 2, 3};
/* From here on `in` and `color` have four bytes a pixel. Blending leaves the output's alpha alone. */
typedef void Fill(Output out, const uint8_t color[4], int count);
typedef void BlendRow(Output out, const uint8_t *in, int count);
typedef void BlendMask(Output out, const uint8_t *mask, const uint8_t color[4], const Matrix *matrix,
                       int count);
typedef void Reverse(uint8_t *out, const uint8_t *in, int count);
/* `in` has `rows` of `columns` pixels. */
typedef void Transpose(Output out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int columns,
                       int rows);
typedef void Fence(void);

typedef struct {
    const char *name;
    int vector_bits; /* by which the core's folders choose their own loops; 0 for portable C */
    Down *down;
    Across *across;
    Shade *shade;
    ShadeDoubled *shade_doubled;

    /* Samples as floats, with SAMPLE_CENTER added back. */
    void (*widen_line)(float *out, Line line, int from, int count);
    /* Little-endian words as floats. */
    void (*widen_words)(float *out, const uint8_t *in, int count);
    /* From the first three planes to opaque pixels. */
    void (*run_stages)(Block *block, const Program *program, int count);

    /* Shortcuts through the above, which a tier may leave NULL. */
    AcrossBytes *across_bytes;
    ShadeRepeated *shade_repeated;
    ShadePeriodic *shade_periodic;

    Swizzle *swizzle;
    Fill *fill;
    BlendRow *blend;
    BlendMask *blend_mask;
    Reverse *reverse;
    Transpose *transpose;
    Fence *fence;
} Kernels;

extern const Kernels yk_portable;
#ifdef YK_AVX2
extern const Kernels yk_avx2, yk_avx512;
#endif
#ifdef YK_SIMD128
extern const Kernels yk_simd128;
#endif

/* tiers.c: those that this processor runs, the fastest last, then NULL. */
const Kernels *const *yk_tiers(void);
extern const Kernels *yk_tier;

/* Outputs of at least this many bytes are written past the cache. */
extern size_t yk_stream_bytes;

/* The code at one place of the repeat that starts at `at`, in the top bits of 16. */
INLINE unsigned read_code(const uint8_t *at, Place place, unsigned mask)
{
    return ((unsigned)(at[place.high] << 8 | at[place.low]) << place.up) & mask;
}

INLINE int32_t scaled(int32_t sample, int32_t gain)
{
    return (sample * gain + (1 << (GAIN_BITS - 1))) >> GAIN_BITS;
}

INLINE uint8_t to_byte(int32_t level, int bits)
{
    int16_t whole = (int16_t)(level >> bits);
    whole = MAX(whole, 0);
    return (uint8_t)MIN(whole, 255);
}

INLINE Output skip(Output out, int pixels)
{
    out.pixels += (ptrdiff_t)pixels * out.bytes;
    return out;
}

INLINE Output skip_rows(Output out, int rows, ptrdiff_t stride)
{
    out.pixels += rows * stride;
    return out;
}

INLINE Doubled skip_doubled(Doubled in, int pixels)
{
    for (int i = 0; i < 2 * in.rows; i++)
        in.chroma[i / 2][i % 2] += (in.from + pixels) / 2 - in.from / 2;
    in.from += pixels;
    return in;
}

/* Runs `pairs`, a vector loop of at least `least` pixels, on the whole pairs that it may read. */
INLINE void shade_pairs(ShadeDoubled *pairs, int least, Output out, const Doubled *in, const Matrix *matrix,
                        int count)
{
    const int head = in->from % 2, body = (MIN(count, in->luma->dense - in->from) - head) / 2 * 2;
    if (body < least || in->luma->step > 2 || (in->luma->step == 1 && !in->luma->bytes)) {
        yk_portable.shade_doubled(out, in, matrix, count);
        return;
    }
    if (body == count) {
        pairs(out, in, matrix, count);
        return;
    }
    const Doubled middle = skip_doubled(*in, head), tail = skip_doubled(middle, body);
    if (head)
        yk_portable.shade_doubled(out, in, matrix, head);
    pairs(skip(out, head), &middle, matrix, body);
    if (head + body < count)
        yk_portable.shade_doubled(skip(out, head + body), &tail, matrix, count - head - body);
}

/* Likewise for `dense`, a vector loop of at least 16 samples and at most MAX_VECTOR_TAPS taps. */
INLINE void down_dense(Down *dense, int16_t *out, const Source *source, const Column *column, int from,
                       int count)
{
    int body = MIN(count, source->dense - from);
    if (body < 16 || column->bits == FINE_WEIGHT_BITS || column->taps > MAX_VECTOR_TAPS ||
        (source->step == 1 && !source->bytes))
        body = 0;
    if (body < count)
        yk_portable.down(out + body, source, column, from + body, count - body);
    if (body)
        dense(out, source, column, from, body);
}

/* Blocks of `size` that cover `count` >= `size` items; the last overlaps the one before. */
#define FOR_BLOCKS(i, count, size)                                              \
    for (ptrdiff_t i = 0, i##_last = (ptrdiff_t)(count) - (size), i##_next = 0; \
         i##_next < (count) && (i = MIN(i##_next, i##_last), true); i##_next += (size))

#endif
