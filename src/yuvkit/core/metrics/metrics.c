/* Bands of rows shared among threads, and the portable tier, which the compiler vectorises. */
#include <stdlib.h>

#define TIER
#include "loops.h"

DEFINE_SUM_BLOCKS(sum_narrow_blocks, int32_t)

static const MetricKernels portable = {load_rows, sum_narrow_blocks, sum_wide_blocks, sum_windows, NULL};

enum { BAND_ROWS = 136, SAMPLES_A_THREAD = 1 << 17 };

typedef struct {
    const PlaneCodes *a, *b;
    const MetricKernels *kernels;
    int depth, pitch;
    uint8_t *scratch;
    size_t seat_bytes;
    PlaneErrors *bands;
} Job;

static BlockSums block_sums(double *memory, int blocks)
{
    return (BlockSums){memory, memory + blocks, memory + 2 * blocks, memory + 3 * blocks};
}

static bool is_plain_bytes(const PlaneCodes *plane)
{
    return plane->words.column_stride == 1 && plane->words.item_bytes == 1 && plane->mask == 0xff &&
           !plane->shift && !plane->up;
}

/* `rows` is scratch for four rows of each plane. */
static void sum_row_of_blocks(const Job *job, BlockSums sums, int top, uint16_t *rows, PlaneErrors *errors)
{
    const MetricKernels *kernels = job->kernels;
    PlaneCodes a = *job->a, b = *job->b;
    int pitch = job->pitch;
    if (kernels->sum_byte_blocks && is_plain_bytes(&a) && is_plain_bytes(&b) && top + BLOCK <= a.words.rows) {
        const int done = (int)a.words.columns / 32 * 32, blocks = done / BLOCK;
        kernels->sum_byte_blocks(sums, &a.words, &b.words, top, done, errors);
        sums = (BlockSums){sums.a + blocks, sums.b + blocks, sums.products + blocks, sums.errors + blocks};
        a.words.data += done, b.words.data += done;
        a.words.columns -= done, b.words.columns -= done, pitch -= done;
    }
    kernels->load_rows(rows, pitch, &a, top);
    kernels->load_rows(rows + BLOCK * pitch, pitch, &b, top);
    SumBlocks *sum_blocks =
        job->depth <= NARROW_DEPTH ? kernels->sum_narrow_blocks : kernels->sum_wide_blocks;
    sum_blocks(sums, rows, rows + BLOCK * pitch, pitch, errors);
}

/* A band starts one row of blocks early, for the windows that lie across its top edge. */
static void compare_band(void *context, int index, int seat)
{
    const Job *job = context;
    const int blocks = job->pitch / BLOCK, rows = (int)job->a->words.rows;
    const int start = index * BAND_ROWS, windows = (int)job->a->words.columns / BLOCK - 1;
    double *doubles = (double *)(job->scratch + (size_t)seat * job->seat_bytes);
    BlockSums above = block_sums(doubles, blocks), below = block_sums(doubles + 4 * blocks, blocks);
    PlaneErrors errors = {0}, uncounted = {0};
    for (int top = MAX(0, start - BLOCK); top < MIN(start + BAND_ROWS, rows); top += BLOCK) {
        if (!errors.differing)
            errors.first_row = top;
        sum_row_of_blocks(job, below, top, (uint16_t *)(doubles + 9 * blocks),
                          top < start ? &uncounted : &errors);
        if (top >= MAX(start, BLOCK) && top + BLOCK <= rows && windows > 0)
            errors.ssim +=
                job->kernels->sum_windows(above, below, windows, (1 << job->depth) - 1, doubles + 8 * blocks);
        const BlockSums spare = above;
        above = below, below = spare;
    }
    job->bands[index] = errors;
}

static int code_at(const PlaneCodes *plane, int x, int y)
{
    const uint8_t *at = plane->words.data + y * plane->words.row_stride + x * plane->words.column_stride;
    const int word = at[0] | (plane->words.item_bytes == 2 ? at[1] << 8 : 0);
    return (word >> plane->shift & plane->mask) << plane->up;
}

/* The bands find only its row of blocks, which `first_row` starts. */
static void find_first(const PlaneCodes *a, const PlaneCodes *b, PlaneErrors *errors)
{
    for (int y = errors->first_row; y < a->words.rows; y++)
        for (int x = 0; x < a->words.columns; x++)
            if (code_at(a, x, y) != code_at(b, x, y)) {
                errors->first_row = y, errors->first_column = x;
                errors->first_a = code_at(a, x, y), errors->first_b = code_at(b, x, y);
                return;
            }
}

static bool is_valid(const PlaneCodes *plane, int depth)
{
    const Grid *words = &plane->words;
    return words->item_bytes <= 2 && !words->big_endian && words->rows > 0 && words->rows <= MAX_SIDE &&
           words->columns > 0 && words->columns <= MAX_SIDE && plane->shift >= 0 && plane->shift < 16 &&
           plane->up >= 0 && plane->up < 16 && plane->mask > 0 && plane->mask < (1 << depth) >> plane->up;
}

const char *yk_compare_planes(const PlaneCodes *a, const PlaneCodes *b, int depth, int threads,
                              PlaneErrors *errors)
{
    if (depth < 1 || depth > 16 || !is_valid(a, depth) || !is_valid(b, depth) ||
        a->words.rows != b->words.rows || a->words.columns != b->words.columns)
        return "the planes must be of one shape, with little-endian codes that fit the depth";
    const int rows = (int)a->words.rows, columns = (int)a->words.columns;
    const int bands = (rows + BAND_ROWS - 1) / BAND_ROWS, pitch = (columns + SPAN - 1) / SPAN * SPAN;
    threads =
        (int)MAX(1, MIN(MIN(threads, MIN(bands, MAX_THREADS)), (int64_t)rows * columns / SAMPLES_A_THREAD));
    Job job = {a, b, &portable, depth, pitch, NULL, 0, NULL};
#ifdef YK_AVX2
    if (yk_tier->vector_bits)
        job.kernels = yk_tier->vector_bits >= 256 ? &yk_avx2_metrics : &yk_sse41_metrics;
#endif
    job.seat_bytes = (size_t)pitch * (9 * sizeof(double) / BLOCK + 2 * BLOCK * sizeof(uint16_t));
    uint8_t *memory = calloc((size_t)threads * job.seat_bytes + 32, 1);
    job.bands = malloc((size_t)bands * sizeof *job.bands);
    const bool has_memory = memory && job.bands;
    if (has_memory) {
        job.scratch = memory + (32 - (uintptr_t)memory % 32);
        yk_run_tasks(compare_band, &job, bands, threads);
        *errors = (PlaneErrors){0};
        for (const PlaneErrors *band = job.bands; band < job.bands + bands; band++) {
            if (!errors->differing)
                errors->first_row = band->first_row;
            errors->squared_error += band->squared_error;
            errors->ssim += band->ssim;
            errors->differing += band->differing;
            errors->largest = MAX(errors->largest, band->largest);
        }
        if (errors->differing)
            find_first(a, b, errors);
    }
    free(memory);
    free(job.bands);
    return has_memory ? NULL : yk_no_memory;
}
