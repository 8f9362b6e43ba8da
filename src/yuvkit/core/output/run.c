/* Binding passes to memory, which checks every bound, and sharing their rows among threads. */
#include <stdlib.h>
#include <string.h>

#include "output.h"

enum {
    BAND = 2, /* picture rows that every pass makes before the next, so that the source is read only once */
    TASKS_A_THREAD = 4,
    ALIGNMENT = 64
};

typedef struct {
    const Bound *passes;
    int count, top, bottom, tasks;
    Scratch seats[MAX_THREADS];
} Job;

static const OutputKernels *kernels(void)
{
#if defined(YK_AVX2)
    if (yk_tier->vector_bits >= 256)
        return yk_tier->vector_bits == 512 ? &yk_output_avx512 : &yk_output_avx2;
    return yk_tier->vector_bits ? &yk_output_sse41 : &yk_output_portable;
#elif defined(YK_NEON)
    return yk_tier->vector_bits ? &yk_output_neon : &yk_output_portable;
#else
    return &yk_output_portable;
#endif
}

static int divide_up(int count, int divisor)
{
    return (count + divisor - 1) / divisor;
}

static const char *locate(Source *source, const Component *component, bool floating, const Strip *strip,
                          int columns, int rows)
{
    if (component->plane < 0 || component->plane >= strip->count)
        return "a component names a plane that is not there";
    const Grid *plane = &strip->planes[component->plane];
    if (!floating)
        return yk_locate(source, component, plane, columns, rows);
    const int word = component->places[0].word;
    if (component->place_count != 1 || 8 * plane->item_bytes != component->depth || plane->big_endian ||
        component->step < 1 || component->step > 256 || word < 0 || word > 256)
        return "floats must be whole words, in native byte order";
    if (rows > plane->rows || (ptrdiff_t)(columns - 1) * component->step + word >= plane->columns)
        return "a plane is too small";
    *source = (Source){.data = plane->data + word * plane->column_stride,
                       .row_stride = plane->row_stride,
                       .step = component->step * plane->column_stride,
                       .place_count = 1};
    source->dense = source->step == sizeof(float) ? columns : 0;
    return NULL;
}

static const char *bind_input(Bound *bound, int index, const Strip *source)
{
    const Pass *pass = bound->pass;
    const Input *input = &pass->inputs[index];
    int low = MAX_SIDE, high = 0;
    for (int y = bound->top - pass->rect.y; y < bound->bottom - pass->rect.y; y++) {
        low = MIN(low, input->y->first[y]);
        high = MAX(high, input->y->first[y]);
    }
    if (low < source->top)
        return "a strip starts below the rows that are needed";
    const int rows = high + input->y->taps - source->top, columns = input->x->high;
    return locate(&bound->sources[index], &input->component, input->component.depth == FLOAT_DEPTH, source,
                  pass->transposed ? rows : columns, pass->transposed ? columns : rows);
}

static const char *bind(Bound *bound, const Strip *source, const Strip *target)
{
    const Pass *pass = bound->pass;
    const char *why = bound->top < target->top ? "a strip starts below the rows to make" : NULL;
    bound->source_top = source->top;
    bound->target_top = target->top;
    for (int i = 0; !why && i < pass->input_count; i++)
        why = bind_input(bound, i, source);
    for (int i = 0; !why && i < pass->result_count; i++) {
        const Result *result = &pass->results[i];
        why = locate(&bound->targets[i], &result->component, result->floating, target,
                     pass->rect.x + pass->rect.width, bound->bottom - target->top);
        bound->planes[i] = why ? NULL : &target->planes[result->component.plane];
    }
    if (!why)
        yk_choose_method(bound);
    return why;
}

static bool is_opaque(const Source *alpha, Rect rect)
{
    const Place place = alpha->places[0];
    const ptrdiff_t step = alpha->step;
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        const uint8_t *row = alpha->data + y * alpha->row_stride + rect.x * step;
        uint8_t low = 0xff, high = 0xff;
        if (alpha->bytes && step == 1) { /* apart, so that compilers vectorise them */
            for (ptrdiff_t x = 0; x < rect.width; x++)
                high &= row[x + place.high];
        } else if (alpha->bytes && step == 4) {
            for (ptrdiff_t x = 0; x < rect.width; x++)
                high &= row[4 * x + place.high];
        } else {
            for (ptrdiff_t x = 0; x < rect.width; x++) {
                low &= row[x * step + place.low];
                high &= row[x * step + place.high];
            }
        }
        if (((unsigned)(high << 8 | low) << place.up & alpha->mask) != alpha->mask)
            return false;
    }
    return true;
}

/* A pass that reads whole RGBA pixels anyway checks alpha as it goes. */
static const char *check_opacity(const Conversion *conversion, const Strip *source, Bound *passes, int count,
                                 bool *opaque)
{
    const Rect rect = conversion->opaque_rect;
    Source alpha;
    if (rect.x < 0 || rect.y < 0 || rect.width < 0 || rect.height < 0 || rect.x > MAX_SIDE - rect.width ||
        rect.y > MAX_SIDE - rect.height || conversion->alpha.place_count != 1)
        return "the alpha to check is impossible";
    const char *why =
        locate(&alpha, &conversion->alpha, false, source, rect.x + rect.width, rect.y + rect.height);
    if (why)
        return why;
    for (Bound *bound = passes; bound < passes + count; bound++) {
        if (bound->method == BY_RGB_LUMA && alpha.bytes && alpha.data == bound->sources[0].data &&
            alpha.step == 4 && alpha.places[0].low < 4) {
            bound->opaque_bits = 0xffu << 8 * alpha.places[0].low;
            return NULL;
        }
    }
    *opaque = is_opaque(&alpha, rect);
    return NULL;
}

static void run_task(void *context, int index, int seat)
{
    Job *job = context;
    Scratch *scratch = &job->seats[seat];
    const int64_t bands = divide_up(job->bottom - job->top, BAND);
    const int end = (int)(bands * (index + 1) / job->tasks);
    for (int band = (int)(bands * index / job->tasks); band < end && !scratch->translucent; band++) {
        const int top = job->top + band * BAND;
        for (const Bound *bound = job->passes; bound < job->passes + job->count; bound++) {
            const int lines = bound->pass->lines, bottom = MIN(bound->bottom, divide_up(top + BAND, lines));
            for (int y = MAX(bound->top, divide_up(top, lines)); y < bottom; y++)
                (bound->method == BY_FLOATS ? yk_float_row : yk_integer_row)(bound, y, scratch);
        }
    }
    scratch->kernels->finish();
}

static const char *run(const Bound *passes, int count, int threads, bool *done)
{
    enum { WIDE_ROWS = 2, ROWS = 2 * MAX_PARTS + 1 + WIDE_ROWS };
    int longest = 0, top = MAX_SIDE, bottom = 0;
    int64_t work = 0;
    for (const Bound *bound = passes; bound < passes + count; bound++) {
        const Pass *pass = bound->pass;
        int widest = pass->rect.width;
        for (int i = 0; i < pass->input_count; i++)
            widest = MAX(widest, pass->inputs[i].x->high - pass->inputs[i].x->low);
        longest = MAX(longest, widest);
        top = MIN(top, bound->top * pass->lines);
        bottom = MAX(bottom, bound->bottom * pass->lines);
        work += (int64_t)widest * (bound->bottom - bound->top) * (pass->input_count + pass->result_count) *
                (bound->method == BY_CODES ? 1 : 4);
    }
    threads = copying_threads(threads, work / 4);
    const size_t pitch = (size_t)(longest + 2 * SLACK) / SLACK * SLACK + ALIGNMENT / sizeof(float);
    char *memory = malloc((size_t)threads * ROWS * pitch * sizeof(float) + ALIGNMENT);
    if (!memory)
        return yk_no_memory;
    Job job;
    job.passes = passes, job.count = count, job.top = top, job.bottom = bottom;
    job.tasks = threads == 1 ? 1 : threads * TASKS_A_THREAD;
    float *row = (float *)(memory + (ALIGNMENT - (uintptr_t)memory % ALIGNMENT));
    for (Scratch *seat = job.seats; seat < job.seats + threads; seat++, row += ROWS * pitch) {
        *seat = (Scratch){.kernels = kernels(), .spare = row, .wide = row + (ROWS - WIDE_ROWS) * pitch};
        for (size_t i = 0; i < MAX_PARTS; i++) {
            seat->inputs[i] = row + (1 + 2 * i) * pitch;
            seat->results[i] = row + (2 + 2 * i) * pitch;
        }
    }
    yk_run_tasks(run_task, &job, job.tasks, threads);
    for (int seat = 0; seat < threads; seat++)
        *done &= !job.seats[seat].translucent;
    free(memory);
    return NULL;
}

static size_t bytes_of(const Strip *strip)
{
    size_t bytes = 0;
    for (const Grid *plane = strip->planes; plane < strip->planes + strip->count; plane++)
        bytes += (size_t)plane->rows * (size_t)plane->columns * (size_t)plane->item_bytes;
    return bytes;
}

const char *yk_convert(const Conversion *conversion, const Strip *source, const Strip *target, int top,
                       int bottom, int threads, bool *done)
{
    *done = true;
    if (top < 0 || bottom < top || bottom > MAX_SIDE || source->top < 0 || target->top < 0)
        return "the rows to make are impossible";
    Bound *passes = calloc((size_t)conversion->count + 1, sizeof *passes);
    const char *why = passes ? NULL : yk_no_memory;
    /* The source passes through the cache too, and pushes out as much again. */
    const bool large = bytes_of(target) + MIN(bytes_of(source), bytes_of(target)) >= yk_stream_bytes;
    int count = 0;
    for (int i = 0; !why && i < conversion->count; i++) {
        const Pass *pass = &conversion->passes[i];
        Bound *bound = &passes[count];
        bound->pass = pass;
        bound->top = MAX(pass->rect.y, divide_up(top, pass->lines));
        bound->bottom = MIN(pass->rect.y + pass->rect.height, divide_up(bottom, pass->lines));
        bound->stream = large && !source->top && !target->top && pass->blend != BLEND_PREMULTIPLIED;
        if (bound->top < bound->bottom) {
            why = bind(bound, source, target);
            count++;
        }
    }
    if (!why && conversion->needs_opaque)
        why = check_opacity(conversion, source, passes, count, done);
    if (!why && *done && count)
        why = run(passes, count, threads, done);
    free(passes);
    return why;
}
