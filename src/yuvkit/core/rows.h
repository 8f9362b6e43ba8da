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
    int16_t *wide, *samples[4][2];
    int held[4][2];   /* the one source row that those samples came from, or -1 */
    ByteRows waiting; /* to be scaled, once a second row has joined or none can */
    Layout layout;
    bool periodic;
    int picks[4]; /* if picks[0] >= 0, pixels are the source's bytes in this order */
    struct {
        float *rows[4];              /* each channel's output row */
        float *read, *sums, *totals; /* as wide as the source, or the output if that is wider */
    } floats;                        /* for a precise program, in place of the samples above */
} Strip;

/* Whether tables that were laid out for this channel's component suit its memory. */
INLINE bool lies_in_bytes(const Quad *quad, int c)
{
    return quad->sources[c].bytes && quad->sources[c].step == quad->program->channels[c].component.step;
}

/* The scratch memory that a strip of this program needs. */
size_t yk_strip_bytes(const Program *program);
void yk_start_strip(Strip *strip, const Kernels *kernels, const Quad *quad, int from, int count,
                    void *scratch);
void yk_make_rows(Strip *strip, int top, int rows, Output out, ptrdiff_t out_stride);
/* staged_rows.c. With no `lines`, it scales the samples itself. */
void yk_make_staged_row(const Strip *strip, const Line lines[4], int row, Output out);

#endif
