/* The pixel loops that each tier provides. A vector tier hands what it has no loop for to `yk_portable`. */
#ifndef YUVKIT_KERNELS_H
#define YUVKIT_KERNELS_H

#include "core.h"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define YK_AVX2 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define YK_NEON 1
#endif

/* Rows of samples are scratch memory, with this many readable samples of any value after their end. */
enum { ROW_SLACK = 32 };

/* The source rows of one output row, with no zero weight at either end. */
typedef struct {
    const uint8_t *row;
    const int32_t *weights;
    int taps;
    bool fine;
} Column;

typedef struct {
    uint8_t *pixels;
    int bytes;   /* in a pixel: 3 or 4 */
    bool stream; /* a hint to write past the cache; `fence` must follow */
} Output;

typedef struct {
    const char *name;

    /* Samples `from` to `from + count` of the weighed rows. */
    void (*down)(int16_t *out, const Source *source, const Column *column, int from, int count);
    /* Pixels `from` to `from + count`, both multiples of GROUP. in[0] is sample axis->first[from]. */
    void (*across)(int16_t *out, const int16_t *in, const Axis *axis, int from, int count);
    /* rows[ALPHA] may be NULL. */
    void (*shade)(Output out, const int16_t *const rows[4], const Matrix *matrix, int count);
    /* All three steps for a MATRIX_LUMA, from luma `from` of `row` and two rows of half-width chroma. Their
     * item 0 is chroma `from / 2`, and they have one more item on either side. */
    void (*shade_doubled)(Output out, const Source *luma, const uint8_t *row, int from,
                          const int16_t *const chroma[2], Doubling doubling, const Matrix *matrix, int count);
    /* Pixels of `step` bytes, 3 or 4, with their bytes picked in a new order. picks[ALPHA] < 0 gives 255. */
    void (*swizzle)(Output out, const uint8_t *in, int step, const int picks[4], int count);

    /* `in` and `color` are four bytes a pixel, alpha last. Blending leaves the output's own alpha alone. */
    void (*fill)(Output out, const uint8_t color[4], int count);
    void (*blend)(Output out, const uint8_t *in, int count);
    void (*blend_mask)(Output out, const uint8_t *mask, const uint8_t color[4], const Matrix *matrix, int count);
    void (*reverse)(uint8_t *out, const uint8_t *in, int count);
    /* `in` has `rows` of `columns` pixels. */
    void (*transpose)(Output out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int columns,
                      int rows);
    void (*fence)(void);
} Kernels;

extern const Kernels yk_portable;
#ifdef YK_AVX2
extern const Kernels yk_avx2;
#endif
#ifdef YK_NEON
extern const Kernels yk_neon;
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

INLINE bool holds_bytes(const Source *source)
{
    return source->place_count == 1 && source->mask == 0xff00 && source->places[0].up == 0;
}

INLINE int32_t scaled(int32_t sample, int32_t gain)
{
    return (sample * gain + (1 << (GAIN_BITS - 1))) >> GAIN_BITS;
}

INLINE uint8_t to_byte(int32_t level)
{
    level >>= LEVEL_BITS;
    return (uint8_t)(level < 0 ? 0 : level > 255 ? 255 : level);
}

INLINE Output skip(Output out, int pixels)
{
    out.pixels += (ptrdiff_t)pixels * out.bytes;
    return out;
}

/* Blocks of `size` that cover `count` >= `size` items; the last overlaps the one before. */
#define FOR_BLOCKS(i, count, size)                                                                           \
    for (ptrdiff_t i = 0, last_ = (ptrdiff_t)(count) - (size), next_ = 0;                                    \
         next_ < (count) && (i = MIN(next_, last_), true); next_ += (size))

#endif
