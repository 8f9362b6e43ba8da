/* Anti-aliased strokes, drawn only where they fall.
 *
 * The area is cut into bands of rows. A run is a part of a band that strokes touch, and runs are packed side
 * by side into an atlas. So neither memory nor time is spent on the empty space between strokes.
 */
#ifndef YUVKIT_STROKES_H
#define YUVKIT_STROKES_H

#include "../core.h"

enum { BAND_ROWS = 32, ATLAS_COLUMNS = 2032 };

/* A segment with round ends. It covers `reach` - d of a pixel whose centre is d away, clipped to 0..1. */
typedef struct {
    double x1, y1, x2, y2, reach;
} Stroke;

typedef struct {
    int32_t x, y, width, height, atlas_x, atlas_y;
} Run;

const char *yk_check_strokes(const Stroke *strokes, size_t count);

/* The caller frees `*runs`. */
const char *yk_find_runs(const Stroke *strokes, size_t count, int width, int height, Run **runs,
                         size_t *found);

/* With no colours the atlas is bytes, which take the greatest coverage. With a straight RGBA colour for each
 * stroke it is RGBA, and each stroke is laid over those before it. */
const char *yk_draw_strokes(const Grid *atlas, const Run *runs, size_t run_count, const Stroke *strokes,
                            const uint8_t *colors, size_t count);

#endif
