/* Finding a component's samples in a plane, and the copies that feed the GPU back ends. */
#include <string.h>

#include "kernels.h"

enum { TASKS_A_THREAD = 2 };

/* Where a row's byte lies, counted from the lowest bit of its first word. */
static ptrdiff_t byte_offset(const Grid *plane, ptrdiff_t byte)
{
    const ptrdiff_t inside = byte % plane->item_bytes;
    return byte / plane->item_bytes * plane->column_stride +
           (plane->big_endian ? plane->item_bytes - 1 - inside : inside);
}

/* Whole bytes come out widened with zeros, and other codes as `high` : `low`. A step of 1 is for the caller
 * to load in its own way, since eight such samples are shorter than a load. */
static void plan_loads(Source *source)
{
    enum { ZERO = 0x80 };
    const int step = (int)source->step;
    source->loads = step <= 2 ? 1 : step <= 4 ? 2 : 4;
    memset(source->shuffles, ZERO, sizeof source->shuffles);
    for (int load = 0, i = 0; load < source->loads; load++) {
        const int offset = source->load_offsets[load] = MAX(0, MIN(i * step, 8 * step - 16));
        for (; i * source->loads < 8 * (load + 1); i++) {
            source->shuffles[load][2 * i] = (uint8_t)(i * step - offset + source->places[0].low);
            if (!source->bytes)
                source->shuffles[load][2 * i + 1] = (uint8_t)(i * step - offset + source->places[0].high);
        }
    }
}

/* Refuses unless the first `columns` samples of the first `rows` rows are all inside the plane. */
const char *yk_locate(Source *source, const Component *component, const Grid *plane, int columns, int rows)
{
    const int depth = component->depth, period = component->place_count, word_bits = 8 * plane->item_bytes;
    if (word_bits != 8 && word_bits != 16 && word_bits != 32)
        return "a plane's words must have 1, 2 or 4 bytes";
    source->floats = depth == 32 && word_bits == 32 && period == 1 && !plane->big_endian;
    if (depth < 1 || (depth > 16 && !source->floats) || period < 1 || period > MAX_PLACES ||
        component->step < 1 || component->step > 256)
        return "a component's description is impossible";
    if (rows > plane->rows)
        return "a plane has too few rows";
    if (plane->column_stride < -INT32_MAX || plane->column_stride > INT32_MAX)
        return "a plane's words are too far apart";
    source->data = plane->data;
    source->row_stride = plane->row_stride;
    source->step = component->step * plane->column_stride;
    source->place_count = period;
    source->mask = (0xffffu << MAX(16 - depth, 0)) & 0xffff;
    for (int i = 0; i < period; i++) {
        const int word = component->places[i].word, shift = component->places[i].shift;
        if (word < 0 || word > 256 || shift < 0 || shift >= word_bits ||
            (source->floats ? shift : shift % 8 + depth > 16))
            return "a sample must lie within two bytes";
        const int low_bit = word * word_bits + shift, high_bit = low_bit + depth - 1;
        const ptrdiff_t last_repeat = (columns - 1 - i) / period;
        if (i < columns && last_repeat * component->step + high_bit / word_bits >= plane->columns)
            return "a plane's rows are too short";
        source->places[i] =
            (Place){byte_offset(plane, low_bit / 8), byte_offset(plane, high_bit / 8), 7 - high_bit % 8};
    }
    source->bytes = period == 1 && depth == 8 && source->places[0].up == 0;
    source->dense = 0;
    if (period == 1 && !source->floats && plane->column_stride >= plane->item_bytes && source->step <= 8 &&
        MAX(source->places[0].low, source->places[0].high) < source->step) {
        const ptrdiff_t words = MIN(plane->columns, (ptrdiff_t)MAX_SIDE * component->step);
        source->dense = (int)(((words - 1) * plane->column_stride + plane->item_bytes) / source->step);
        plan_loads(source);
    }
    return NULL;
}

static void find_extent(const Grid *grid, uintptr_t *start, uintptr_t *end)
{
    const ptrdiff_t down = (grid->rows - 1) * grid->row_stride;
    const ptrdiff_t across = (grid->columns - 1) * grid->column_stride;
    *start = (uintptr_t)grid->data + (uintptr_t)(MIN(down, 0) + MIN(across, 0));
    *end = (uintptr_t)grid->data + (uintptr_t)(MAX(down, 0) + MAX(across, 0) + grid->item_bytes);
}

bool yk_overlap(const Grid *a, const Grid *b)
{
    uintptr_t a_start, a_end, b_start, b_end;
    find_extent(a, &a_start, &a_end);
    find_extent(b, &b_start, &b_end);
    return a_start < b_end && b_start < a_end;
}

typedef struct Copy {
    void (*rows)(const struct Copy *copy, ptrdiff_t top, ptrdiff_t bottom);
    const Grid *target, *plane;
    Source source;
    int depth, tasks;
} Copy;

static void copy_band(void *context, int index, int seat)
{
    const Copy *copy = context;
    const int64_t rows = copy->target->rows;
    (void)seat;
    copy->rows(copy, (ptrdiff_t)(rows * index / copy->tasks), (ptrdiff_t)(rows * (index + 1) / copy->tasks));
}

static const char *run_copy(Copy *copy, int threads)
{
    const Grid *target = copy->target;
    const int64_t bytes = (int64_t)target->rows * target->columns * target->item_bytes;
    if (target->columns > 1 && target->column_stride != target->item_bytes)
        return "the target's rows must be contiguous";
    threads = copying_threads(threads, bytes);
    copy->tasks = threads == 1 ? 1 : threads * TASKS_A_THREAD;
    if (bytes)
        yk_run_tasks(copy_band, copy, copy->tasks, threads);
    return NULL;
}

INLINE void gather(uint8_t *out, const uint8_t *in, ptrdiff_t stride, size_t bytes, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        memmove(out + i * (ptrdiff_t)bytes, in + i * stride, bytes);
}

static void copy_rows(const Copy *copy, ptrdiff_t top, ptrdiff_t bottom)
{
    const Grid *target = copy->target, *plane = copy->plane;
    const ptrdiff_t bytes = target->item_bytes, count = target->columns, stride = plane->column_stride;
    for (ptrdiff_t y = top; y < bottom; y++) {
        uint8_t *out = target->data + y * target->row_stride;
        const uint8_t *in = plane->data + y * plane->row_stride;
        if (stride == bytes)
            memmove(out, in, (size_t)(count * bytes));
        else if (bytes == 1 && stride == 2)
            gather(out, in, 2, 1, count);
        else if (bytes == 1)
            gather(out, in, stride, 1, count);
        else if (bytes == 2)
            gather(out, in, stride, 2, count);
        else
            gather(out, in, stride, (size_t)bytes, count);
    }
}

const char *yk_copy_plane(const Grid *target, const Grid *source, int threads)
{
    Copy copy = {.rows = copy_rows, .target = target, .plane = source};
    if (target->rows != source->rows || target->columns != source->columns ||
        target->item_bytes != source->item_bytes || target->big_endian != source->big_endian)
        return "the target and the source differ in shape or type";
    return run_copy(&copy, threads);
}

static void unpack_rows(const Copy *copy, ptrdiff_t top, ptrdiff_t bottom)
{
    const Source *source = &copy->source;
    const ptrdiff_t count = copy->target->columns, period = source->place_count, step = source->step;
    const int bytes = copy->target->item_bytes, drop = 16 - copy->depth;
    const unsigned mask = source->mask;
    for (ptrdiff_t y = top; y < bottom; y++) {
        uint8_t *out = copy->target->data + y * copy->target->row_stride;
        const uint8_t *row = source->data + y * source->row_stride;
        for (ptrdiff_t phase = 0; phase < period; phase++) {
            const Place place = source->places[phase];
            for (ptrdiff_t i = phase, offset = 0; i < count; i += period, offset += step) {
                const uint16_t code = (uint16_t)(read_code(row + offset, place, mask) >> drop);
                if (bytes == 1)
                    out[i] = (uint8_t)code;
                else
                    memcpy(out + 2 * i, &code, 2);
            }
        }
    }
}

const char *yk_unpack(const Grid *target, const Grid *plane, const Component *component, int threads)
{
    Copy copy = {.rows = unpack_rows, .target = target, .depth = component->depth};
    if (target->item_bytes > 2 || target->big_endian || 8 * target->item_bytes < component->depth)
        return "the target must be of uint8 or native uint16, and deep enough";
    if (target->columns > MAX_SIDE || target->rows > MAX_SIDE)
        return "the target is too large";
    const char *why = yk_locate(&copy.source, component, plane, (int)target->columns, (int)target->rows);
    return why ? why : run_copy(&copy, threads);
}
