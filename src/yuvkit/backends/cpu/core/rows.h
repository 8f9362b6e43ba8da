/* Making a quad's rows, before they are turned or blended. */
#ifndef YUVKIT_ROWS_H
#define YUVKIT_ROWS_H

#include "kernels.h"

enum { STRIP = 4096 }; /* the most pixels of a row that are made at once */

/* The same pixels of any of a quad's rows. */
typedef struct {
    const Kernels *kernels;
    const Quad *quad;
    int from, count;
    int16_t *wide, *samples[4];
    int held[4];  /* the one source row that a channel's samples came from, or -1 */
    int picks[4]; /* if picks[0] >= 0, pixels are the source's bytes in this order */
} Strip;

/* The scratch memory that a strip of this program needs. */
size_t yk_strip_bytes(const Program *program);
void yk_start_strip(Strip *strip, const Kernels *kernels, const Quad *quad, int from, int count, void *scratch);
void yk_make_row(Strip *strip, int row, Output out);

#endif
