/* From a Bayer mosaic to RGB. Each row is balanced and split once, into a ring of the five that a filter
 * spans. */
#include <stdlib.h>
#include <string.h>

#include "decode.h"

enum { RING = 5, MARGIN = 32 }; /* samples on either side of a split row: a cache line */

typedef struct {
    const Grid *targets, *source;
    const Mosaic *mosaic;
    const MosaicLoops *loops;
    bool bgrx;
    int width, height;
    int whole;       /* pairs of pixels in whole vectors; the rest go through memory that is long enough */
    ptrdiff_t pitch; /* samples from one half of a split row to the next */
    uint16_t *rings; /* one for each seat */
    int tasks;
} Job;

static const MosaicLoops *choose_loops(void)
{
#ifdef YK_AVX2
    if (yk_tier->vector_bits >= 256)
        return yk_tier->vector_bits == 512 ? &yk_mosaic_avx512 : &yk_mosaic_avx2;
#endif
#ifdef YK_SIMD128
    if (yk_tier->vector_bits)
        return &yk_mosaic_simd128;
#endif
    return &yk_mosaic_portable;
}

/* About the first and the last, without repeating them, so that each sample keeps its colour. */
static int reflect(int index, int count)
{
    while (index < 0 || index >= count)
        index = index < 0 ? -index : 2 * (count - 1) - index;
    return index;
}

static uint16_t *sample_at(const SplitRow *row, int x)
{
    return row->columns[x & 1] + (x + 2) / 2 - 1;
}

static void split_row(const Job *job, const SplitRow *row, int y)
{
    const int word_bytes = job->source->item_bytes, rest = job->width - 2 * job->whole;
    const uint8_t *in = job->source->data + y * job->source->row_stride;
    const Balance *balances = &job->mosaic->balances[y % 2 * 2];
    job->loops->split(row, in, word_bytes, job->mosaic, balances, 0, job->whole);
    if (rest) {
        uint8_t last[2 * 2 * MOST_LANES] = {0};
        memcpy(last, in + 2 * job->whole * word_bytes, (size_t)(rest * word_bytes));
        job->loops->split(row, last, word_bytes, job->mosaic, balances, job->whole, MOST_LANES);
    }
    const int outside[] = {-2, -1, job->width, job->width + 1};
    for (int i = 0; i < 4; i++)
        *sample_at(row, outside[i]) = *sample_at(row, reflect(outside[i], job->width));
}

static void interpolate_row(const Job *job, const SplitRow rows[RING], int y)
{
    const bool red = y % 2 == job->mosaic->red_y;
    const int parity = job->mosaic->red_x ^ !red, rest = job->width - 2 * job->whole;
    const int planes = job->bgrx ? 1 : 3, pixel_bytes = job->bgrx ? 4 : 2;
    uint8_t last[3][4 * 2 * MOST_LANES], *const ends[3] = {last[0], last[1], last[2]}, *out[3] = {NULL};
    for (int i = 0; i < planes; i++)
        out[i] = job->targets[i].data + y * job->targets[i].row_stride;
    job->loops->interpolate(out, job->bgrx, rows, parity, red, 0, job->whole);
    if (rest) {
        job->loops->interpolate(ends, job->bgrx, rows, parity, red, job->whole, MOST_LANES);
        for (int i = 0; i < planes; i++)
            memcpy(out[i] + 2 * job->whole * pixel_bytes, last[i], (size_t)(rest * pixel_bytes));
    }
}

static void demosaic_band(void *context, int index, int seat)
{
    const Job *job = context;
    const int top = job->height * index / job->tasks, bottom = job->height * (index + 1) / job->tasks;
    SplitRow rows[RING];
    for (int i = 0; i < 2 * RING; i++)
        rows[i / 2].columns[i % 2] = job->rings + (seat * 2 * RING + i) * job->pitch + MARGIN;
    for (int y = top - (RING - 1); y < bottom; y++) {
        const SplitRow oldest = rows[0];
        memmove(rows, rows + 1, (RING - 1) * sizeof *rows);
        rows[RING - 1] = oldest;
        split_row(job, &oldest, reflect(y + 2, job->height));
        if (y >= top)
            interpolate_row(job, rows, y);
    }
}

static const char *check(const Grid *targets, int target_count, const Grid *source, const Mosaic *mosaic)
{
    const int word_bits = 8 * source->item_bytes;
    if (!has_contiguous_rows(source) || word_bits > 16 || source->big_endian)
        return "a mosaic must have contiguous rows, of bytes or of native words";
    if (source->rows < 2 || source->columns < 2 || source->columns > MAX_SIDE)
        return "a mosaic must be at least 2x2, and not too wide";
    if (mosaic->depth < 8 || mosaic->depth > 16 || mosaic->shift < 0 ||
        mosaic->shift > word_bits - mosaic->depth || (mosaic->red_x | mosaic->red_y) & ~1)
        return "a mosaic's description is impossible";
    if (target_count != 1 && target_count != 3)
        return "a mosaic becomes one plane or three";
    for (const Grid *target = targets; target < targets + target_count; target++)
        if (!has_contiguous_rows(target) || target->item_bytes != (target_count == 1 ? 1 : 2) ||
            target->big_endian || target->rows != source->rows ||
            target->columns != (target_count == 1 ? 4 : 1) * source->columns)
            return "a target has the wrong shape or type";
    return NULL;
}

const char *yk_demosaic(const Grid *targets, int target_count, const Grid *source, const Mosaic *mosaic,
                        int threads)
{
    const char *why = check(targets, target_count, source, mosaic);
    if (why)
        return why;
    Job job = {.targets = targets,
               .source = source,
               .mosaic = mosaic,
               .loops = choose_loops(),
               .bgrx = target_count == 1};
    job.width = (int)source->columns, job.height = (int)source->rows;
    job.whole = job.width / (2 * MOST_LANES) * MOST_LANES;
    job.pitch = (job.whole + MOST_LANES) / MARGIN * MARGIN + 3 * MARGIN;
    threads = copying_threads(threads, 4 * (int64_t)job.width * job.height);
    job.tasks = threads == 1 ? 1 : 2 * threads;

    uint16_t *memory = calloc((size_t)(threads * 2 * RING * job.pitch + MARGIN), sizeof *memory);
    if (!memory)
        return yk_no_memory;
    job.rings = memory + (0 - (uintptr_t)memory) / sizeof *memory % MARGIN;
    yk_run_tasks(demosaic_band, &job, job.tasks, threads);
    free(memory);
    return NULL;
}
