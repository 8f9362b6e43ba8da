/* What each tier provides: the loops of fill_row.h. */
#ifndef YUVKIT_DEINTERLACE_LOOPS_H
#define YUVKIT_DEINTERLACE_LOOPS_H

#include "../kernels.h"
#include "deinterlace.h"

#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)

enum { MOST_DETAIL = 96 }; /* in 8-bit levels */

enum { NEXT_ROWS = 6 };

/* What one missing row is made from. */
typedef struct {
    const void *kept[4];     /* this field, 3 and 1 rows above and 1 and 3 below */
    const void *kept_was[2]; /* the nearer two of those in the previous frame */
    const void *other[3];    /* the frame's other field: 2 rows above, at the row, and 2 below */
    const void *other_was[3];
    void *copy;                  /* where kept[2] goes, while it is at hand */
    const void *next[NEXT_ROWS]; /* what the next missing row is the first to read or write */
} Rows;

typedef void FillRow(void *out, const Rows *rows, ptrdiff_t width, const Field *field);

/* For bytes and for 16-bit words. The vector loops need rows of WIDEST_VECTOR bytes. */
enum { WIDEST_VECTOR = 32 };
extern FillRow *const yk_portable_fill_row[2], *const yk_sse2_fill_row[2], *const yk_avx2_fill_row[2],
    *const yk_neon_fill_row[2];

#endif
