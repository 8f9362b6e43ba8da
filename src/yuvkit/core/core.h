/* The C core: quads to pixels. Only module.c knows Python.
 *
 * Every output row is made in three steps, on rows that stay in cache:
 *
 *     down    weighs a channel's source rows into one
 *     across  weighs a row into one sample for each output pixel
 *     shade   applies the matrix, clips and packs
 *
 * Filters of two taps mostly go across first, and `shade` then mixes the two rows as it reads them.
 *
 * A program with stages does not shade, but takes its samples through those, in floats.
 *
 * The rest is integer arithmetic with one definition, in portable.c, and the order of the passes follows
 * from geometry and depth alone. So no pixel depends on the tier, the threads, the clip or the layout in
 * memory.
 */
#ifndef YUVKIT_CORE_H
#define YUVKIT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the C core needs a little-endian processor"
#endif

/* Loops are specialised by inlining them with constant arguments. That only slows an unoptimised build. */
#if defined(_MSC_VER)
#define INLINE static __forceinline
#elif defined(__OPTIMIZE__)
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum {
    /* A sample is a code of any depth, scaled to 14 bits, less this. The two spare bits hold overshoot. */
    SAMPLE_CENTER = 8192,
    WEIGHT_BITS = 14,
    /* The rounding of many weights adds up, so wide filters have more bits. Vectors take up to 16. */
    WIDE_WEIGHT_BITS = 16,
    FINE_WEIGHT_BITS = 28,
    GAIN_BITS = 15,
    LEVEL_BITS = 5, /* fraction bits of an 8-bit level before it is rounded; a steep matrix has fewer */
    GROUP = 16,     /* `across` works in whole groups of this many pixels */
    PERIOD = 32,    /* the pixels in the widest vector of samples */
    MAX_SIDE = 1 << 20,
    MAX_PLACES = 8,
    MAX_AXES = 10,
    MAX_STAGES = 10,
    MAX_THREADS = 64,
    ALPHA = 3 /* the channel's index */
};

typedef struct {
    int x, y, width, height;
} Rect;

/* Memory ----------------------------------------------------------------------------------------------- */

typedef struct {
    uint8_t *data; /* the top left item */
    ptrdiff_t rows, columns, row_stride, column_stride;
    int item_bytes; /* a word of a plane, or a pixel of an image */
    bool big_endian;
} Grid;

/* As picture/pixel_format.py has it. */
typedef struct {
    int plane, depth, step, place_count;
    struct {
        int word, shift;
    } places[MAX_PLACES];
} Component;

/* A code is the top bits of (byte `high` : byte `low`) << `up`, whatever its word's size and byte order. */
typedef struct {
    ptrdiff_t low, high;
    int up;
} Place;

/* A component of one plane, in bytes. */
typedef struct {
    const uint8_t *data;
    ptrdiff_t row_stride, step;
    Place places[MAX_PLACES];
    int place_count;
    unsigned mask; /* the code's bits, at the top of 16 */
    bool bytes;    /* every code is one whole byte */
    bool floats;   /* it has no codes but a float at each `places[0].low`, as a depth of 32 means */

    /* Vector code fetches eight samples with `loads` loads of 16 bytes, each through its shuffle. That reads
     * their whole steps, which only the first `dense` samples of a row are sure to have. */
    int dense, loads;
    int load_offsets[4];
    uint8_t shuffles[4][16];
} Source;

/* Programs --------------------------------------------------------------------------------------------- */

/* How vector code reaches the taps of neighbouring pixels. */
typedef enum {
    FETCH_NONE,  /* it does not: the axis is vertical, a run of samples, or has fine weights */
    FETCH_EIGHT, /* at most two taps, and eight pixels' first taps lie within eight samples */
    FETCH_FOUR,  /* four pixels' first two taps lie within eight samples */
    FETCH_PAIR,  /* one load of two taps for each pixel */
    FETCH_EACH   /* loads of eight taps for each pixel */
} Fetch;

/* Pixel i is the sum of weights[i * taps + k] * sample[first[i] + k]. Tables are padded to whole groups. */
typedef struct {
    int count, taps;
    int low, high; /* the samples that it touches */
    int bits;      /* in a weight */
    bool convex;   /* no weight is negative */
    bool run;      /* pixel i is sample low + i */
    int32_t *first, *weights;

    Fetch fetch;
    int loads;         /* for each pixel: pairs of taps, or with FETCH_EACH, eights */
    uint8_t *shuffles; /* byte indices into a 16-byte load, in the order that the vector code reads them */
    int16_t *factors;  /* the weights, likewise */
    uint8_t *offsets;  /* as `shuffles`, but the low bytes of places in the row, if a 64-byte load has them */
} Axis;

/* Two taps straight from a row of bytes. Each eight pixels take `loads` loads of 16 bytes, none of which
 * passes the last sample that the axis touches. A weight is 256 * coarse + fine. */
typedef struct {
    int loads; /* 1, 2 or 4; or 0 if there are no such tables */
    bool has_fine;
    bool halving;      /* each group's taps are 32 bytes in a row, which need no shuffle */
    int32_t *starts;   /* [group][load][half] */
    uint8_t *shuffles; /* [group][load][pixel][tap] */
    uint8_t *coarse, *fine;

    /* For shuffles that cross a whole vector: any two groups' taps lie in `reach` bytes from the first's
     * start. */
    int reach;            /* 64 or 128; or 0 if they do not */
    int32_t *wide_starts; /* [group] */
    uint8_t *offsets;     /* [pixel][tap]: the low byte of its place in the row */
} Windows;

typedef struct {
    int32_t start, length; /* in bytes */
} Span;

/* At most two taps from a row of bytes, in whole eighths, which repeat every PERIOD pixels but for the ends.
 * Its tables are padded by two periods. */
typedef struct {
    int advance;                /* in bytes, for each period */
    Span *spans;                /* [pixel]: of the taps of the period that starts there */
    uint8_t *offsets, *eighths; /* [pixel][tap]; the first as in `Windows` */
} Period;

typedef struct {
    Component component;
    const Axis *x, *y; /* NULL if the channel is absent */
    bool across_first;
    const Windows *windows;
} Channel;

typedef enum {
    MATRIX_ANY, /* only portable.c takes it */
    MATRIX_FULL,
    MATRIX_DIAGONAL,
    /* Rows (y, a, 0), (y, b, c), (y, 0, d) with one bias: any Y'CbCr, with its chroma in order. The gains are
     * multiples of four, so that a code in the top of a word can be multiplied without a shift. Levels have
     * LEVEL_BITS. */
    MATRIX_LUMA,
    MATRIX_CROSSED /* the same without the zeros, as saturation makes it; each gain fits in a word */
} MatrixShape;

/* A byte is (bias + the sum of each sample * gain, each rounded to drop GAIN_BITS) >> level_bits, clipped. */
typedef struct {
    int32_t gains[3][3], biases[3];
    int level_bits;
    int32_t alpha_gain, alpha_bias; /* always for LEVEL_BITS */
    int opacity; /* 0 to 255: alpha's ceiling, and its value where there is no such channel */
    MatrixShape shape;
} Matrix;

/* As scene/stages.py has them. */
typedef enum {
    STAGE_AFFINE,
    STAGE_CURVE,
    STAGE_ROOT_CURVE,
    STAGE_GAIN,
    STAGE_ROLL_OFF,
    STAGE_COLOR_MAP
} StageKind;

typedef struct {
    StageKind kind;
    float numbers[12];
    uint32_t *table;  /* floats' bits, or a colour map's pixels */
    int last;         /* its last index */
    uint32_t *levels; /* a zero and then the table in 8 bits, if this is a root curve and the last stage */
} Stage;

/* How chroma at half of luma's width is doubled. */
typedef enum { DOUBLE_NONE, DOUBLE_REPEAT, DOUBLE_COSITED, DOUBLE_CENTERED } Doubling;

/* A `Shading` in integers. Its rows run forwards through the source, and it is turned as it is stored. */
typedef struct {
    Channel channels[4];
    Matrix matrix;
    bool transposed, mirrored, blend;
    Axis axes[MAX_AXES];
    int axis_count;

    /* With any stages, the first takes the place of the matrix. */
    Stage stages[MAX_STAGES];
    int stage_count;
    bool blue_first;
    bool precise;           /* samples are scaled in floats, and so keep all their bits */
    float alpha_unit;       /* one over the sample that is opaque */
    const Axis *nearest[2]; /* across and down, for float channels: the sample that decides if a pixel is */
    uint32_t missing;       /* NaN, and the pixel that it then is */

    int width, height; /* before it is turned; zero with no channels */
    bool stays_gray;   /* until a colour map, so that stages work on one plane */
    Doubling doubling;
    Windows windows[4];
    /* Of luma and chroma, if both have one and their rows are weighed in eighths too. Nothing is then
     * rounded, so the order of the steps does not matter. */
    Period periods[2];
    int periodic_from,
        periodic_to; /* the pixels in which both repeat, and loads of `reach` stay in their rows */
    int reach; /* the bytes that hold any PERIOD pixels' taps: 64 or 128; or 0 if there are no periods */
} Program;

typedef struct {
    const Program *program;
    Rect rect;
    int anchor_x, anchor_y;
    Source sources[4];
} Quad;

INLINE int padded(int count)
{
    return (count + GROUP - 1) / GROUP * GROUP;
}

INLINE int32_t weight_at(const Axis *axis, int pixel, int tap)
{
    return tap >= 0 && tap < axis->taps ? axis->weights[(ptrdiff_t)pixel * axis->taps + tap] : 0;
}

/* How many of `threads` repay waking to copy so many bytes. */
INLINE int copying_threads(int threads, int64_t bytes)
{
    enum { BYTES_A_THREAD = 1 << 19 };
    return (int)MAX(1, MIN(MIN(threads, MAX_THREADS), bytes / BYTES_A_THREAD));
}

/* Functions that can refuse return NULL, or the reason. */
extern const char yk_no_memory[];

/* program.c: start from a zeroed program, add axes and stages, fill in the rest, then finish it. */
const char *yk_add_axis(Program *program, int count, int taps, int bits, const int32_t *first,
                        const int32_t *weights);
const char *yk_add_stage(Program *program, int kind, const float numbers[12], const void *table, int length);
const char *yk_finish_program(Program *program);
void yk_free_program(Program *program);

/* tables.c */
const char *yk_lay_out_axis(Axis *axis);
const char *yk_lay_out_windows(Windows *windows, const Axis *axis, int step);
int yk_find_reach(const Axis *axis, int step); /* 64 or 128 bytes, for any PERIOD pixels; or 0 */
void yk_narrow_to_repeats(const Axis *axis, int step, int reach, int *from, int *to);
const char *yk_lay_out_period(Period *period, const Axis *axis, int step);

/* planes.c */
const char *yk_locate(Source *source, const Component *component, const Grid *plane, int columns, int rows);
bool yk_overlap(const Grid *a, const Grid *b);
const char *yk_copy_plane(const Grid *target, const Grid *source, int threads);
const char *yk_unpack(const Grid *target, const Grid *plane, const Component *component, int threads);

/* staging.c */
typedef struct {
    Grid plane;
    ptrdiff_t offset, pitch;
} Staged;
const char *yk_stage(uint8_t *memory, ptrdiff_t length, const Staged *planes, size_t count, int threads);

/* paint.c: `yk_bind` checks every bound of a quad, so that `yk_paint` need check none. */
const char *yk_bind(Quad *quad, const Grid *planes, int plane_count, const Grid *image);
const char *yk_paint(const Quad *quads, size_t count, const Grid *image, int threads);

/* pool.c: runs tasks 0 to count - 1. No two that run at once have the same seat, which is below `threads`. */
typedef void Task(void *context, int index, int seat);
void yk_run_tasks(Task *task, void *context, int count, int threads);

#endif
