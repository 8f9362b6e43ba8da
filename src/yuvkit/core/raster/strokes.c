#include "strokes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELL_COLUMNS = 4, /* runs start and end at multiples of this */
    WIDEST_GAP = 16,  /* in cells: blending this much empty space costs about what another quad does */
    FEW_STROKES = 4,
    LANES = 8 /* pixels that are worked out at once, in loops that compilers vectorise */
};

static const double FARTHEST = 1e18;

/* A stroke, with what every pixel would otherwise work out again. */
typedef struct {
    double x, y, dx, dy, reach;
    double unit_x, unit_y, length; /* a dot points to the right */
    double per_row;                /* 1 / dy, or 0 if it is level */
} Segment;

/* A run's pixels in the atlas. */
typedef struct {
    uint8_t *data;
    ptrdiff_t row_stride;
    int x, y, bytes; /* where `data` lies in the area */
} Canvas;

const char *yk_check_strokes(const Stroke *strokes, size_t count)
{
    for (const Stroke *s = strokes; s < strokes + count; s++)
        if (!(fabs(s->x1) + fabs(s->y1) + fabs(s->x2) + fabs(s->y2) < FARTHEST && s->reach >= 0 &&
              s->reach < MAX_SIDE))
            return "a stroke is not finite, or is too wide";
    return count > INT32_MAX ? "there are too many strokes" : NULL;
}

static Segment segment_of(const Stroke *s)
{
    const double dx = s->x2 - s->x1, dy = s->y2 - s->y1, length = sqrt(dx * dx + dy * dy);
    const bool dot = length < 1e-6;
    return (Segment){s->x1,
                     s->y1,
                     dx,
                     dy,
                     s->reach,
                     dot ? 1 : dx / length,
                     dot ? 0 : dy / length,
                     length,
                     fabs(dy) > 1e-6 ? 1 / dy : 0};
}

INLINE double clamp(double value, double low, double high)
{
    value = MAX(value, low);
    return MIN(value, high);
}

INLINE double squared_distance(const Segment *s, double x, double y)
{
    x -= s->x;
    y -= s->y;
    const double along = clamp(x * s->unit_x + y * s->unit_y, 0, s->length);
    x -= along * s->unit_x;
    y -= along * s->unit_y;
    return x * x + y * y;
}

/* Narrows the pixels from `*first` to before `*end` to those with centres within `reach` of `a` to `b`. */
INLINE bool narrow(int *first, int *end, double a, double b, double reach)
{
    const double low = *first, high = *end;
    *first = (int)clamp(MIN(a, b) - reach + 0.5, low, high);
    *end = (int)clamp(MAX(a, b) + reach + 0.5, low, high);
    return *first < *end;
}

INLINE bool narrow_rows(const Segment *s, int *top, int *bottom)
{
    return narrow(top, bottom, s->y, s->y + s->dy, s->reach);
}

/* To the columns that the segment may touch in the rows from `top` to before `bottom`. */
INLINE bool narrow_columns(const Segment *s, int top, int bottom, int *left, int *right)
{
    double from = 0, to = 1;
    if (s->per_row != 0) {
        from = clamp((top + 0.5 - s->reach - s->y) * s->per_row, 0, 1);
        to = clamp((bottom - 0.5 + s->reach - s->y) * s->per_row, 0, 1);
    }
    return narrow(left, right, s->x + from * s->dx, s->x + to * s->dx, s->reach);
}

/* Finding runs ----------------------------------------------------------------------------------------- */

/* The rows of its band that strokes touch in one cell. Both are zero while none does. */
typedef struct {
    uint8_t above_bottom; /* BAND_ROWS less the first row */
    uint8_t end;
} Cell;

static void mark_cells(Cell *cells, int across, const Segment *s, int width, int height)
{
    int first = 0, end = height;
    if (!narrow_rows(s, &first, &end))
        return;
    for (int band = first / BAND_ROWS; band * BAND_ROWS < end; band++) {
        const int base = band * BAND_ROWS, top = MAX(first, base), bottom = MIN(end, base + BAND_ROWS);
        int left = 0, right = width;
        if (!narrow_columns(s, top, bottom, &left, &right))
            continue;
        right = MIN(width, right + LANES - 1); /* room to store whole groups of pixels */
        Cell *row = cells + (ptrdiff_t)band * across;
        for (int i = left / CELL_COLUMNS; i * CELL_COLUMNS < right; i++) {
            row[i].above_bottom = (uint8_t)MAX(row[i].above_bottom, base + BAND_ROWS - top);
            row[i].end = (uint8_t)MAX(row[i].end, bottom - base);
        }
    }
}

/* The run that starts at the touched cell `*at`, which moves past it. */
static Run take_run(const Cell *row, int across, int *at, int band, int width)
{
    const int first = *at, limit = MIN(across, first + ATLAS_COLUMNS / CELL_COLUMNS);
    int last = first, top = BAND_ROWS, bottom = 0;
    for (int i = first; i < limit && i - last <= WIDEST_GAP; i++) {
        if (row[i].end) {
            last = i;
            top = MIN(top, BAND_ROWS - row[i].above_bottom);
            bottom = MAX(bottom, row[i].end);
        }
    }
    *at = last + 1;
    const int left = first * CELL_COLUMNS;
    return (Run){left, band * BAND_ROWS + top, MIN(*at * CELL_COLUMNS, width) - left, bottom - top, 0, 0};
}

const char *yk_find_runs(const Stroke *strokes, size_t count, int width, int height, Run **runs,
                         size_t *found)
{
    *runs = NULL;
    *found = 0;
    if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE)
        return "the area is empty or too large";
    const int across = (width + CELL_COLUMNS - 1) / CELL_COLUMNS,
              bands = (height + BAND_ROWS - 1) / BAND_ROWS;
    Cell *cells = calloc((size_t)bands, (size_t)across * sizeof *cells);
    /* Each run starts more than a gap after the one before it. */
    *runs = malloc((size_t)bands * (size_t)(across / WIDEST_GAP + 1) * sizeof **runs);
    if (!cells || !*runs) {
        free(cells);
        return yk_no_memory;
    }
    for (size_t i = 0; i < count; i++) {
        const Segment segment = segment_of(&strokes[i]);
        mark_cells(cells, across, &segment, width, height);
    }
    int atlas_x = 0, atlas_y = 0;
    for (int band = 0; band < bands; band++) {
        const Cell *row = cells + (ptrdiff_t)band * across;
        for (int at = 0; at < across;) {
            if (!row[at].end) {
                at++;
                continue;
            }
            Run run = take_run(row, across, &at, band, width);
            if (atlas_x + run.width > ATLAS_COLUMNS) {
                atlas_x = 0;
                atlas_y += BAND_ROWS;
            }
            run.atlas_x = atlas_x;
            run.atlas_y = atlas_y;
            atlas_x += run.width;
            (*runs)[(*found)++] = run;
        }
    }
    free(cells);
    return NULL;
}

/* Drawing ---------------------------------------------------------------------------------------------- */

INLINE uint8_t *pixel_at(const Canvas *canvas, int x, int y)
{
    return canvas->data + (y - canvas->y) * canvas->row_stride + (ptrdiff_t)(x - canvas->x) * canvas->bytes;
}

/* Lays a colour over RGBA words, with an alpha for each. All alpha is straight. */
INLINE void lay_over(uint32_t words[LANES], uint32_t color, const int alphas[LANES])
{
    uint32_t below = 0;
    for (int i = 0; i < LANES; i++)
        below |= words[i];
    if (below >> 24 == 0) { /* most strokes lie over nothing */
        for (int i = 0; i < LANES; i++)
            words[i] = (color & 0xffffff) | (uint32_t)alphas[i] << 24;
        return;
    }
    for (int i = 0; i < LANES; i++) {
        const float upper = (float)alphas[i],
                    lower = (float)(int)(words[i] >> 24) * (1 - upper * (1 / 255.0f));
        const float share = upper / (upper + lower + 1e-9f);
        uint32_t word = (uint32_t)(int)(upper + lower + 0.5f) << 24;
        for (int shift = 0; shift < 24; shift += 8) {
            const float was = (float)(int)(words[i] >> shift & 255), own = (float)(int)(color >> shift & 255);
            word |= (uint32_t)(int)(was + share * (own - was) + 0.5f) << shift;
        }
        words[i] = word;
    }
}

INLINE void lay_row(uint8_t *pixels, uint32_t color, const int alphas[LANES], size_t count)
{
    uint32_t words[LANES] = {0};
    memcpy(words, pixels, 4 * count);
    lay_over(words, color, alphas);
    memcpy(pixels, words, 4 * count);
}

/* The levels of LANES pixels in a row, the first of which is (x, y) from the segment's start. It measures
 * from the segment's point nearest that pixel, so floats are exact enough however long the segment is. */
INLINE void find_levels(int levels[LANES], const Segment *s, double x, double y, int opaque)
{
    const double ahead = x * s->unit_x + y * s->unit_y, from = clamp(ahead, 0, s->length);
    const float along = (float)(ahead - from), aside = (float)(x * s->unit_y - y * s->unit_x);
    const float first = (float)-from, last = (float)(s->length - from), reach = (float)s->reach;
    const float unit_x = (float)s->unit_x, unit_y = (float)s->unit_y;
    for (int i = 0; i < LANES; i++) {
        const float a = along + (float)i * unit_x, b = aside + (float)i * unit_y;
        /* How far it is past either end, with no comparison of floats, which would not vectorise. */
        const float before = first - a, after = a - last;
        const float beyond = 0.5f * ((before + fabsf(before)) + (after + fabsf(after)));
        const int level = (int)((reach - sqrtf(beyond * beyond + b * b)) * (float)opaque + 0.5f);
        levels[i] = MAX(0, MIN(level, opaque));
    }
}

INLINE void draw_segment(const Canvas *in, Rect rect, const Segment *segment, const uint8_t *color)
{
    /* Copies, which stores to the pixels cannot change. */
    const Segment s = *segment;
    const Canvas canvas = *in;
    uint32_t word = 0xff000000;
    if (color)
        memcpy(&word, color, sizeof word);
    int top = rect.y, bottom = rect.y + rect.height;
    narrow_rows(&s, &top, &bottom);
    for (int y = top; y < bottom; y++) {
        int left = rect.x, right = rect.x + rect.width;
        narrow_columns(&s, y, y + 1, &left, &right);
        for (int x = left; x < right; x += LANES) {
            int levels[LANES];
            find_levels(levels, &s, x + 0.5 - s.x, y + 0.5 - s.y, (int)(word >> 24));
            uint8_t *pixels = pixel_at(&canvas, x, y);
            const int count = MIN(LANES, rect.x + rect.width - x);
            if (color && count == LANES) /* a constant count makes the copies free */
                lay_row(pixels, word, levels, LANES);
            else if (color)
                lay_row(pixels, word, levels, (size_t)count);
            for (int i = 0; !color && i < count; i++)
                pixels[i] = (uint8_t)MAX(pixels[i], levels[i]);
        }
    }
}

/* Halves the rectangle until it is inside one segment or few segments can decide it. The points of a dense,
 * thick line would otherwise each go over the same pixels. It reorders `list`. */
static void cover(const Canvas *canvas, Rect rect, const Segment *segments, uint32_t *list, size_t count)
{
    const double x = rect.x + rect.width / 2.0, y = rect.y + rect.height / 2.0;
    const double across = (rect.width - 1) / 2.0, down = (rect.height - 1) / 2.0;
    const double radius = sqrt(across * across + down * down); /* to the farthest pixel's centre */
    double least = 0;                                          /* every pixel has at least this coverage */
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Segment *s = &segments[list[i]];
        least = MAX(least, s->reach - sqrt(squared_distance(s, x, y)) - radius);
        if (least >= 1) {
            for (int row = rect.y; row < rect.y + rect.height; row++)
                memset(pixel_at(canvas, rect.x, row), 255, (size_t)rect.width);
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = list[i];
        const double useful = segments[index].reach + radius - least + 1e-3;
        if (useful > 0 && squared_distance(&segments[index], x, y) <= useful * useful) {
            list[i] = list[kept];
            list[kept++] = index;
        }
    }
    const int pixels = rect.width * rect.height;
    if (!kept || pixels <= 4 || (kept <= FEW_STROKES && pixels <= BAND_ROWS * BAND_ROWS)) {
        for (size_t i = 0; i < kept; i++)
            draw_segment(canvas, rect, &segments[list[i]], NULL);
        return;
    }
    Rect first = rect, second = rect;
    if (rect.width > rect.height) {
        first.width /= 2;
        second.x += first.width;
        second.width -= first.width;
    } else {
        first.height /= 2;
        second.y += first.height;
        second.height -= first.height;
    }
    cover(canvas, first, segments, list, kept);
    cover(canvas, second, segments, list, kept);
}

static bool fits(const Run *run, const Grid *atlas)
{
    return run->x >= 0 && run->x <= MAX_SIDE && run->y >= 0 && run->y <= MAX_SIDE && run->width > 0 &&
           run->width <= ATLAS_COLUMNS && run->height > 0 && run->height <= BAND_ROWS - run->y % BAND_ROWS &&
           run->atlas_x >= 0 && run->atlas_x <= atlas->columns - run->width && run->atlas_y >= 0 &&
           run->atlas_y <= atlas->rows - run->height;
}

const char *yk_draw_strokes(const Grid *atlas, const Run *runs, size_t run_count, const Stroke *strokes,
                            const uint8_t *colors, size_t count)
{
    for (size_t i = 0; i < run_count; i++)
        if (!fits(&runs[i], atlas))
            return "a run leaves its band or the atlas";
    Segment *segments = malloc((count + 1) * (sizeof(Segment) + 2 * sizeof(uint32_t)));
    if (!segments)
        return yk_no_memory;
    uint32_t *in_band = (uint32_t *)(segments + count), *in_run = in_band + count;
    for (size_t i = 0; i < count; i++)
        segments[i] = segment_of(&strokes[i]);

    size_t band_count = 0;
    for (const Run *run = runs; run < runs + run_count; run++) {
        const int base = run->y - run->y % BAND_ROWS;
        if (run == runs || run[-1].y / BAND_ROWS != run->y / BAND_ROWS) {
            band_count = 0;
            for (size_t i = 0; i < count; i++) {
                int top = base, bottom = base + BAND_ROWS;
                if (narrow_rows(&segments[i], &top, &bottom))
                    in_band[band_count++] = (uint32_t)i;
            }
        }
        size_t touching = 0;
        for (size_t i = 0; i < band_count; i++) {
            int left = run->x, right = run->x + run->width;
            if (narrow_columns(&segments[in_band[i]], run->y, run->y + run->height, &left, &right))
                in_run[touching++] = in_band[i];
        }
        const Rect rect = {run->x, run->y, run->width, run->height};
        const Canvas canvas = {atlas->data + run->atlas_y * atlas->row_stride +
                                   (ptrdiff_t)run->atlas_x * atlas->item_bytes,
                               atlas->row_stride, run->x, run->y, atlas->item_bytes};
        if (!colors)
            cover(&canvas, rect, segments, in_run, touching);
        for (size_t i = 0; colors && i < touching; i++)
            draw_segment(&canvas, rect, &segments[in_run[i]], colors + 4 * (size_t)in_run[i]);
    }
    free(segments);
    return NULL;
}
