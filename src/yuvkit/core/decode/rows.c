/* Making plain rows of a plane that is tiled, packed or both, a band at a time. */
#include <stdlib.h>
#include <string.h>

#include "decode.h"

enum { BAND = 16, MAX_TILE_SIDE = 256 }; /* a band is a row of tiles, where they have a height */

typedef struct {
    const Grid *targets, *source;
    int target_count;
    Tiles tiles;
    const Packing *packings; /* one for each target, or NULL */
    Unpack *unpack;
    ptrdiff_t across;    /* tiles */
    ptrdiff_t row_bytes; /* of a plain row that is not yet unpacked */
    uint8_t *scratch;    /* a band of those for each seat */
    int tasks;
} Job;

static Unpack *choose_unpack(void)
{
#ifdef YK_AVX2
    if (yk_tier->vector_bits >= 256)
        return yk_unpack_avx2;
#endif
#ifdef YK_SIMD128
    if (yk_tier->vector_bits)
        return yk_unpack_simd128;
#endif
    return yk_unpack_portable;
}

static const uint8_t *find_tile(const Job *job, ptrdiff_t x, ptrdiff_t y)
{
    const Grid *source = job->source;
    const ptrdiff_t tile_bytes = job->tiles.width * job->tiles.height;
    if (job->tiles.order == TILES_COLUMNS)
        return source->data + x * source->row_stride + y * tile_bytes;
    if (job->tiles.order == TILES_ZIGZAG && (y | 1) < source->rows) {
        const ptrdiff_t number = x / 2 * 4 + x % 2 + (y ^ x / 2) % 2 * 2;
        x = number % job->across, y = y / 2 * 2 + number / job->across;
    }
    return source->data + y * source->row_stride + x * tile_bytes;
}

/* Narrow tiles go several at a time, so that each row gets a whole vector of them. */
INLINE void untile_as(const Job *job, uint8_t *out, ptrdiff_t stride, ptrdiff_t y, int rows, const int width)
{
    const int group = width < 16 ? 4 : 1, tile_bytes = width * job->tiles.height;
    const bool in_line = job->tiles.order == TILES_LINEAR;
    const ptrdiff_t whole = in_line || group == 1 ? job->row_bytes / (group * width) * group : 0;
    const uint8_t *const line = job->source->data + (in_line ? y * job->source->row_stride : 0);
    for (ptrdiff_t x = 0; x < whole; x += group) {
        const uint8_t *tile = in_line ? line + x * tile_bytes : find_tile(job, x, y);
        uint8_t *at = out + x * width;
        /* Where tiles are out of order, the next but one is about as far ahead. */
        const ptrdiff_t ahead = in_line || x + 2 >= whole ? PREFETCH_BYTES : find_tile(job, x + 2, y) - tile;
        for (int row = 0; row < rows; row++, at += stride, tile += width) {
            for (int done = 0; done < group * width; done += 64)
                fetch_ahead(tile, ahead + row * (group - 1) * width + done);
            uint8_t piece[MAX_TILE_SIDE];
            for (int i = 0; i < group; i++)
                memcpy(piece + i * width, tile + i * tile_bytes, (size_t)width);
            memcpy(at, piece, (size_t)(group * width));
        }
    }
    for (ptrdiff_t x = whole; x * width < job->row_bytes; x++)
        for (int row = 0; row < rows; row++)
            memcpy(out + row * stride + x * width, find_tile(job, x, y) + row * width,
                   (size_t)MIN(width, job->row_bytes - x * width));
}

static void untile(const Job *job, uint8_t *out, ptrdiff_t stride, ptrdiff_t y, int rows)
{
    switch (job->tiles.width) {
    case 4:
        untile_as(job, out, stride, y, rows, 4);
        break;
    case 8:
        untile_as(job, out, stride, y, rows, 8);
        break;
    case 16:
        untile_as(job, out, stride, y, rows, 16);
        break;
    case 32:
        untile_as(job, out, stride, y, rows, 32);
        break;
    case 64:
        untile_as(job, out, stride, y, rows, 64);
        break;
    case 128:
        untile_as(job, out, stride, y, rows, 128);
        break;
    default:
        untile_as(job, out, stride, y, rows, job->tiles.width);
    }
}

static void unpack_row(const Job *job, ptrdiff_t y, const uint8_t *in, ptrdiff_t ahead)
{
    for (int i = 0; i < job->target_count; i++) {
        const Packing *packing = &job->packings[i];
        const ptrdiff_t count = job->targets[i].columns, samples = 8 * packing->blocks;
        const ptrdiff_t whole = MIN(count / samples, job->row_bytes / packing->length);
        uint8_t *out = job->targets[i].data + y * job->targets[i].row_stride;
        job->unpack(out, in, packing, whole, ahead);
        if (whole * samples < count) {
            /* The last repeat is cut short, so it goes through buffers that hold a whole one. */
            uint8_t packed[MAX_REPEAT_BYTES] = {0}, unpacked[2 * 8 * MAX_BLOCKS];
            const ptrdiff_t done = whole * packing->length;
            memcpy(packed, in + done, (size_t)MIN(job->row_bytes - done, packing->length));
            job->unpack(unpacked, packed, packing, 1, 0);
            memcpy(out + 2 * whole * samples, unpacked, (size_t)(2 * (count - whole * samples)));
        }
    }
}

static void decode_bands(void *context, int index, int seat)
{
    const Job *job = context;
    const Grid *target = job->targets, *source = job->source;
    const ptrdiff_t height = job->tiles.height, bands = (target->rows + height - 1) / height;
    for (ptrdiff_t y = bands * index / job->tasks; y < bands * (index + 1) / job->tasks; y++) {
        const ptrdiff_t top = y * height;
        const int rows = (int)MIN(height, target->rows - top);
        if (!job->packings) {
            untile(job, target->data + top * target->row_stride, target->row_stride, y, rows);
        } else if (job->scratch) {
            uint8_t *band = job->scratch + seat * height * job->row_bytes;
            untile(job, band, job->row_bytes, y, rows);
            for (int row = 0; row < rows; row++)
                unpack_row(job, top + row, band + row * job->row_bytes, job->row_bytes);
        } else {
            for (int row = 0; row < rows; row++)
                unpack_row(job, top + row, source->data + (top + row) * source->row_stride,
                           2 * source->row_stride);
        }
    }
}

static bool is_possible(const Packing *packing)
{
    if (packing->length < WINDOW || packing->length > MAX_REPEAT_BYTES || packing->blocks < 2 ||
        packing->blocks > MAX_BLOCKS || packing->blocks % 2 || packing->term_count < 1 ||
        packing->term_count > 2 || (packing->shift != 0 && packing->shift != 8))
        return false;
    for (const Term *term = packing->terms; term < packing->terms + packing->term_count; term++)
        for (int i = 0; i < packing->blocks * WINDOW; i++)
            if (term->bytes[i] >= WINDOW || term->offsets[i / WINDOW] < 0 ||
                term->offsets[i / WINDOW] > packing->length - WINDOW)
                return false;
    return true;
}

/* Finds how many bytes a plain row of the source has, and refuses unless it has every row of the target. */
static const char *measure(Job *job)
{
    const Grid *source = job->source;
    const ptrdiff_t rows = job->targets->rows, width = job->tiles.width, height = job->tiles.height;
    if (job->tiles.order == TILES_NONE) {
        job->row_bytes = source->columns;
        return source->rows < rows ? "the source has too few rows" : NULL;
    }
    if (job->tiles.order < 0 || job->tiles.order > TILES_COLUMNS || width < 1 || width > MAX_TILE_SIDE ||
        height < 1 || height > MAX_TILE_SIDE)
        return "the tiles' description is impossible";
    const bool columns = job->tiles.order == TILES_COLUMNS;
    job->across = columns ? source->rows : source->columns / (width * height);
    job->row_bytes = job->across * width;
    if (job->tiles.order == TILES_ZIGZAG && job->across % 2)
        return "tiles in a zigzag come in pairs";
    return (columns ? source->columns / width : source->rows * height) < rows ? "the source has too few rows"
                                                                              : NULL;
}

static const char *check_target(const Job *job, const Grid *target, const Packing *packing)
{
    if (!has_contiguous_rows(target) || target->item_bytes != (packing ? 2 : 1) || target->big_endian ||
        target->rows != job->targets->rows)
        return "the targets must be of one height, with contiguous rows of the right type";
    if (packing && !is_possible(packing))
        return "a packing's description is impossible";
    /* With a packing, the last sample's repeat must at least begin in the row. */
    const ptrdiff_t last = target->columns - 1;
    if ((packing ? last / (8 * packing->blocks) * packing->length : last) >= job->row_bytes)
        return "the source's rows are too short";
    return NULL;
}

const char *yk_decode_rows(const Grid *targets, int target_count, const Grid *source, const Tiles *tiles,
                           const Packing *packings, int threads)
{
    Job job = {targets, source, target_count, *tiles, packings, choose_unpack(), 0, 0, NULL, 1};
    if (!has_contiguous_rows(source) || source->item_bytes != 1)
        return "the source must have contiguous rows of bytes";
    if (target_count < 1 || (!packings && (target_count > 1 || tiles->order == TILES_NONE)))
        return "there must be tiles and one target, or a packing for each target";
    if (tiles->order == TILES_NONE || tiles->order == TILES_COLUMNS)
        job.tiles.height = BAND;
    const char *why = measure(&job);
    for (int i = 0; !why && i < target_count; i++)
        why = check_target(&job, &targets[i], packings ? &packings[i] : NULL);
    if (why)
        return why;
    if (!packings)
        job.row_bytes = targets->columns;

    threads = copying_threads(threads, (int64_t)targets->rows * job.row_bytes);
    job.tasks = threads == 1 ? 1 : 2 * threads;
    if (packings && tiles->order != TILES_NONE &&
        !(job.scratch = malloc((size_t)(threads * job.tiles.height * job.row_bytes))))
        return yk_no_memory;
    yk_run_tasks(decode_bands, &job, job.tasks, threads);
    free(job.scratch);
    return NULL;
}
