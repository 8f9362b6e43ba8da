/* Painting quads: sharing the image among threads, and storing rows turned, mirrored or blended. */
#include <stdlib.h>

#include "rows.h"

enum {
    TILE_WIDTH = 1024, /* a transposed quad is made in tiles, which stay in cache until they are turned */
    TILE_STRIDE = 4 * TILE_WIDTH + 64, /* not a power of two, which would crowd a few cache sets */
    WORK_A_THREAD = 1 << 17,           /* in pixels: less does not repay waking one */
    BANDS_A_THREAD = 12,
    CACHED_BAND_BYTES = 1 << 18
};

typedef struct {
    const Kernels *kernels;
    const Quad *quads;
    size_t count;
    const Grid *image;
    bool stream;
    bool upright; /* bands stand side by side, since most of the work is transposed */
    int band_size;
    uint8_t *scratch;
    size_t line_bytes, tile_bytes, seat_bytes;
} Job;

/* One thread's view of a quad's part of a band. */
typedef struct {
    const Kernels *kernels;
    const Quad *quad;
    Output out;
    ptrdiff_t stride;
    Rect area; /* in the program's own pixels */
    uint8_t *lines[2], *tile, *strip;
} Part;

static bool may_read_floats(const Program *program, const Channel *channel)
{
    const Axis *const *nearest = program->nearest;
    return program->precise && nearest[0] && nearest[1] && nearest[0]->count == program->width &&
           nearest[1]->count == program->height && nearest[0]->high <= channel->x->high &&
           nearest[1]->high <= channel->y->high;
}

const char *yk_bind(Quad *quad, const Grid *planes, int plane_count, const Grid *image)
{
    const Program *program = quad->program;
    const Rect rect = quad->rect;
    if (rect.x < 0 || rect.y < 0 || rect.width < 1 || rect.height < 1 ||
        rect.x > image->columns - rect.width || rect.y > image->rows - rect.height)
        return "a quad is empty or leaves the image";
    if (!program->width)
        return NULL;
    const int64_t left = (int64_t)rect.x - quad->anchor_x, top = (int64_t)rect.y - quad->anchor_y;
    if (left < 0 || left + rect.width > (program->transposed ? program->height : program->width) || top < 0 ||
        top + rect.height > (program->transposed ? program->width : program->height))
        return "a quad leaves its shading";
    for (int c = 0; c < 4; c++) {
        const Channel *channel = &program->channels[c];
        const int plane = channel->component.plane;
        if (!channel->x)
            continue;
        if (plane < 0 || plane >= plane_count)
            return "a quad lacks a plane";
        const char *why = yk_locate(&quad->sources[c], &channel->component, &planes[plane],
                                    channel->x->high + 1, channel->y->high + 1);
        if (why)
            return why;
        if (quad->sources[c].floats && !may_read_floats(program, channel))
            return "float samples need a precise program, whose nearest samples are among their taps";
    }
    return NULL;
}

static Output output_at(const Part *part, int x, int y)
{
    return skip_rows(skip(part->out, x), y, part->stride);
}

static void constant_color(const Matrix *matrix, uint8_t color[4])
{
    for (int c = 0; c < 3; c++)
        color[c] = to_byte(matrix->biases[c], matrix->level_bits);
    color[ALPHA] = (uint8_t)matrix->opacity;
}

static void paint_solid(const Part *part)
{
    const Program *program = part->quad->program;
    uint8_t color[4];
    constant_color(&program->matrix, color);
    for (int x = 0; x < part->area.width; x += STRIP) {
        const int count = MIN(STRIP, part->area.width - x);
        if (program->blend)
            part->kernels->fill((Output){part->lines[0], 4, false}, color, count);
        for (int y = 0; y < part->area.height; y++) {
            if (program->blend)
                part->kernels->blend(output_at(part, x, y), part->lines[0], count);
            else
                part->kernels->fill(output_at(part, x, y), color, count);
        }
    }
}

static bool is_plain_mask(const Quad *quad)
{
    const Program *program = quad->program;
    const Channel *alpha = &program->channels[ALPHA];
    return program->blend && !program->channels[0].x && !program->transposed && !program->mirrored &&
           alpha->x->run && alpha->y->taps == 1 && quad->sources[ALPHA].bytes &&
           quad->sources[ALPHA].step == 1;
}

static void paint_mask(const Part *part)
{
    const Program *program = part->quad->program;
    const Channel *alpha = &program->channels[ALPHA];
    const Source *source = &part->quad->sources[ALPHA];
    const uint8_t *mask = source->data + source->places[0].high + alpha->x->low + part->area.x;
    uint8_t color[4];
    constant_color(&program->matrix, color);
    for (int y = 0; y < part->area.height; y++)
        part->kernels->blend_mask(output_at(part, 0, y),
                                  mask + alpha->y->first[part->area.y + y] * source->row_stride, color,
                                  &program->matrix, part->area.width);
}

/* Vector code blends only four-byte pixels, so those of three go through `spare`. */
static void blend_row(const Kernels *kernels, Output out, const uint8_t *line, uint8_t *spare, int count)
{
    static const int WITH_ALPHA[4] = {0, 1, 2, -1};
    const Output wide = {spare, 4, false};
    if (out.bytes == 4 || kernels == &yk_portable) {
        kernels->blend(out, line, count);
        return;
    }
    kernels->swizzle(wide, out.pixels, 3, WITH_ALPHA, count);
    kernels->blend(wide, line, count);
    kernels->swizzle(out, spare, 4, IN_ORDER, count);
}

static void paint_rows(const Part *part)
{
    const Kernels *kernels = part->kernels;
    const Program *program = part->quad->program;
    const Rect area = part->area;
    for (int done = 0; done < area.width; done += STRIP) {
        const int count = MIN(STRIP, area.width - done);
        Strip strip;
        yk_start_strip(&strip, kernels, part->quad, area.x + done, count, part->strip);
        if (!program->mirrored && !program->blend) {
            yk_make_rows(&strip, area.y, area.height, output_at(part, done, 0), part->stride);
            continue;
        }
        for (int y = 0; y < area.height; y++) {
            const Output out = output_at(part, program->mirrored ? area.width - done - count : done, y);
            uint8_t *line = part->lines[0];
            yk_make_rows(&strip, area.y + y, 1, (Output){line, 4, false}, 0);
            if (program->mirrored) {
                kernels->reverse(part->lines[1], line, count);
                line = part->lines[1];
            }
            if (program->blend)
                blend_row(kernels, out, line, part->lines[!program->mirrored], count);
            else
                kernels->swizzle(out, line, 4, IN_ORDER, count);
        }
    }
}

/* Stores the tile's first column as the row at `out`, and so on. */
static void store_tile(const Part *part, Output out, ptrdiff_t stride, int columns, int rows)
{
    if (!part->quad->program->blend) {
        part->kernels->transpose(out, stride, part->tile, TILE_STRIDE, columns, rows);
        return;
    }
    for (int x = 0; x < columns; x++) {
        const Output line = {part->lines[0], 4, false}, row = {out.pixels + x * stride, out.bytes, false};
        part->kernels->transpose(line, 0, part->tile + 4 * x, TILE_STRIDE, 1, rows);
        part->kernels->blend(row, line.pixels, rows);
    }
}

static void paint_transposed(const Part *part)
{
    const bool mirrored = part->quad->program->mirrored;
    const Rect area = part->area;
    /* A short first tile lets the others store whole cache lines. */
    const int lead = part->out.bytes == 4 ? (int)((uintptr_t)part->out.pixels % 64 / 4) : 0;
    for (int top = 0, rows; top < area.height; top += rows) {
        rows = MIN(top ? TILE_HEIGHT : TILE_HEIGHT - lead, area.height - top);
        if (top + rows < area.height && top + rows + 16 > area.height) /* leave enough for vector code */
            rows -= 16;
        for (int done = 0; done < area.width; done += TILE_WIDTH) {
            const int count = MIN(TILE_WIDTH, area.width - done);
            Strip strip;
            yk_start_strip(&strip, part->kernels, part->quad, area.x + done, count, part->strip);
            yk_make_rows(&strip, area.y + top, rows, (Output){part->tile, 4, false}, TILE_STRIDE);
            store_tile(part, output_at(part, top, mirrored ? area.width - 1 - done : done),
                       mirrored ? -part->stride : part->stride, count, rows);
        }
    }
}

static void paint_part(const Job *job, const Quad *quad, Rect rect, uint8_t *scratch)
{
    const Program *program = quad->program;
    const Grid *image = job->image;
    Part part = {
        .kernels = job->kernels,
        .quad = quad,
        .out = {image->data + rect.y * image->row_stride + (ptrdiff_t)rect.x * image->item_bytes,
                image->item_bytes, job->stream && !program->blend},
        .stride = image->row_stride,
        .area = rect,
        .lines = {scratch, scratch + job->line_bytes},
        .tile = scratch + 2 * job->line_bytes,
        .strip = scratch + 2 * job->line_bytes + job->tile_bytes,
    };
    if (!program->width) {
        paint_solid(&part);
        return;
    }
    part.area.x -= quad->anchor_x;
    part.area.y -= quad->anchor_y;
    if (program->transposed)
        part.area = (Rect){part.area.y, part.area.x, rect.height, rect.width};
    if (program->mirrored)
        part.area.x = program->width - part.area.x - part.area.width;
    if (program->transposed)
        paint_transposed(&part);
    else if (is_plain_mask(quad))
        paint_mask(&part);
    else
        paint_rows(&part);
}

static void paint_band(void *context, int index, int seat)
{
    const Job *job = context;
    const int start = index * job->band_size, end = start + job->band_size;
    for (const Quad *quad = job->quads; quad < job->quads + job->count; quad++) {
        Rect rect = quad->rect;
        int *low = job->upright ? &rect.x : &rect.y, *length = job->upright ? &rect.width : &rect.height;
        *length = MIN(*low + *length, end) - MAX(*low, start);
        *low = MAX(*low, start);
        if (*length > 0)
            paint_part(job, quad, rect, job->scratch + seat * job->seat_bytes);
    }
    if (job->stream)
        job->kernels->fence();
}

/* Roughly, in the time of one converted pixel. */
static int64_t work_of(const Quad *quad)
{
    const Program *program = quad->program;
    const Channel *channel = &program->channels[program->channels[0].x ? 0 : ALPHA];
    const int64_t pixels = (int64_t)quad->rect.width * quad->rect.height;
    if (!program->width)
        return pixels / 2;
    const int64_t reduction = MAX(1, (channel->x->high - channel->x->low + 1) / program->width);
    return pixels * (1 + program->stage_count + MIN(reduction * channel->y->taps, 1 << 16) / 2);
}

const char *yk_paint(const Quad *quads, size_t count, const Grid *image, int threads)
{
    Job job = {.kernels = yk_tier, .quads = quads, .count = count, .image = image};
    int64_t work[2] = {0, 0}, pixels = 0, blended = 0;
    size_t strip_bytes = 0;
    if (!count)
        return NULL;
    for (const Quad *quad = quads; quad < quads + count; quad++) {
        const Program *program = quad->program;
        work[program->transposed] += work_of(quad);
        /* A store that misses the cache costs far more when it walks down the image. */
        if (!program->blend)
            pixels += (int64_t)quad->rect.width * quad->rect.height * (program->transposed ? 4 : 1);
        else
            blended += (int64_t)quad->rect.width * quad->rect.height;
        strip_bytes = MAX(strip_bytes, yk_strip_bytes(program));
        if (program->transposed)
            job.tile_bytes = TILE_HEIGHT * TILE_STRIDE;
    }
    threads = (int)MAX(1, MIN(MIN(threads, MAX_THREADS), (work[0] + work[1]) / WORK_A_THREAD));
    job.stream = (uint64_t)pixels * (uint64_t)image->item_bytes >= yk_stream_bytes;
    job.stream &=
        image->row_stride % 16 == 0; /* or only some rows could, and mixing costs more than it saves */
    job.upright = work[1] > work[0];

    const int length = (int)(job.upright ? image->columns : image->rows);
    const int unit = job.upright ? TILE_HEIGHT : 4;
    int bands = threads == 1 ? 1 : threads * BANDS_A_THREAD;
    /* Blending reads back what was stored, so with much of it each band is finished while it is in cache. */
    if (job.stream && !job.upright && blended > pixels / 16) {
        job.stream = false;
        bands = (int)MAX(bands, MIN(length, pixels * image->item_bytes / CACHED_BAND_BYTES));
    }
    job.band_size = (length + bands * unit - 1) / (bands * unit) * unit;
    job.line_bytes = (size_t)(MIN(MAX(image->columns, TILE_HEIGHT), STRIP) + 15) / 16 * 64;
    job.seat_bytes = 2 * job.line_bytes + job.tile_bytes + strip_bytes;

    uint8_t *memory = malloc(threads * job.seat_bytes + 64);
    if (!memory)
        return yk_no_memory;
    job.scratch = memory + (64 - (uintptr_t)memory % 64);
    yk_run_tasks(paint_band, &job, (length + job.band_size - 1) / job.band_size, threads);
    free(memory);
    return NULL;
}
