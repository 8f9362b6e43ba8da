/* Decoders: from tiles, packed bits and mosaics to planes that the painter can sample.
 *
 * Their loops are written once, on vectors of 16-bit lanes. Each tier defines those vectors.
 */
#ifndef YUVKIT_DECODE_H
#define YUVKIT_DECODE_H

#include "../kernels.h"

/* Packed bits ------------------------------------------------------------------------------------------ */

enum { WINDOW = 16, MAX_BLOCKS = 16, MAX_REPEAT_BYTES = 256 };

/* Part of eight samples: each is (two bytes of a window) * its factor >> the term's shift & its mask. */
typedef struct {
    int32_t offsets[MAX_BLOCKS]; /* of each block's window, in the repeat */
    uint8_t bytes[MAX_BLOCKS * WINDOW];
    uint16_t factors[MAX_BLOCKS * 8], masks[MAX_BLOCKS * 8];
} Term;

/* A row repeats every `length` bytes, which hold `blocks` times eight samples. A sample is the sum of its
 * terms. picture/packing.py works these out. */
typedef struct {
    int32_t length, blocks, term_count;
    int32_t shift; /* of the second term: 0 or 8. The first has none. */
    Term terms[2];
} Packing;

/* Tiles ------------------------------------------------------------------------------------------------ */

typedef enum {
    TILES_NONE,
    TILES_LINEAR, /* a row of the plane is a row of tiles */
    TILES_ZIGZAG, /* likewise, but each two rows are visited in the shape of a Z, and then of its mirror */
    TILES_COLUMNS /* a row of the plane is a column of the picture, `width` bytes wide */
} TileOrder;

typedef struct {
    int width, height; /* in bytes and rows */
    int order;
} Tiles;

/* Mosaics ---------------------------------------------------------------------------------------------- */

enum { MOSAIC_WHITE = 16383 }; /* 14 bits, so that four samples add up in a word */

/* From a code at the top of its word to a sample: min(code - black, limit) * scale * gain >> 16. */
typedef struct {
    uint16_t black, limit, scale, gain;
} Balance;

typedef struct {
    int depth, shift;    /* of a code in its word */
    int red_x, red_y;    /* 0 or 1 */
    Balance balances[4]; /* for the first two pixels of the first two rows */
} Mosaic;

/* A row's samples, with its even and its odd columns apart. */
typedef struct {
    uint16_t *columns[2];
} SplitRow;

/* Tiers ------------------------------------------------------------------------------------------------ */

enum { MOST_LANES = 32 };

/* `ahead` leads from `in` to bytes that will be needed soon. */
typedef void Unpack(uint8_t *out, const uint8_t *in, const Packing *packing, ptrdiff_t repeats,
                    ptrdiff_t ahead);

typedef struct {
    /* These two take a multiple of MOST_LANES pairs of pixels, from pair `first` on. */
    void (*split)(const SplitRow *out, const uint8_t *in, int word_bytes, const Mosaic *mosaic,
                  const Balance balances[2], int first, int pairs);
    /* `rows` are five, about the one to make. It has red or blue in the columns of `parity`, and green
     * between. `out` is three rows of words (red, green, blue), or with `bgrx` one of pixels. */
    void (*interpolate)(uint8_t *const out[3], bool bgrx, const SplitRow rows[5], int parity, bool red,
                        int first, int pairs);
} MosaicLoops;

Unpack yk_unpack_portable, yk_unpack_simd128, yk_unpack_avx2;
extern const MosaicLoops yk_mosaic_portable, yk_mosaic_simd128, yk_mosaic_avx2, yk_mosaic_avx512;

enum { PREFETCH_BYTES = 4096 };

/* The address need not be valid. */
INLINE void fetch_ahead(const void *at, ptrdiff_t ahead)
{
#if defined(__GNUC__) || defined(__clang__)
    __builtin_prefetch((const void *)((uintptr_t)at + (uintptr_t)ahead));
#else
    (void)at, (void)ahead;
#endif
}

INLINE bool has_contiguous_rows(const Grid *grid)
{
    return grid->columns >= 1 && grid->rows >= 1 && grid->rows <= MAX_SIDE &&
           grid->column_stride == grid->item_bytes;
}

/* rows.c: `source` is of bytes. Without `packings` so is the one target. With them, targets are of words. */
const char *yk_decode_rows(const Grid *targets, int target_count, const Grid *source, const Tiles *tiles,
                           const Packing *packings, int threads);

/* demosaic.c: `targets` are three planes of words (R, G, B), or one of bytes (B, G, R, X). */
const char *yk_demosaic(const Grid *targets, int target_count, const Grid *source, const Mosaic *mosaic,
                        int threads);

#endif
