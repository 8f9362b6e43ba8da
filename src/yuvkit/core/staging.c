/* Copying a frame's planes, or a wall's, into memory that only a GPU will read. */
#include <string.h>

#include "core.h"

#if defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>

/* Streaming stores spare the read that an ordinary store makes of each cache line. */
static void copy_row(uint8_t *out, const uint8_t *in, size_t bytes)
{
    size_t done = 0;
    for (; (uintptr_t)out % 16 == 0 && done + 64 <= bytes; done += 64) {
        _mm_prefetch((const char *)((uintptr_t)in + done + 2048), _MM_HINT_T1);
        for (size_t at = done; at < done + 64; at += 16)
            _mm_stream_si128((__m128i *)(out + at), _mm_loadu_si128((const __m128i *)(in + at)));
    }
    memcpy(out + done, in + done, bytes - done);
}

static void fence(void)
{
    _mm_sfence();
}
#else
static void copy_row(uint8_t *out, const uint8_t *in, size_t bytes)
{
    memcpy(out, in, bytes);
}

static void fence(void) {}
#endif

enum { TASKS_A_THREAD = 4 };

typedef struct {
    uint8_t *memory;
    const Staged *planes;
    size_t count;
    int64_t bytes_a_task;
} Staging;

static int64_t row_bytes(const Grid *plane)
{
    return (int64_t)plane->columns * plane->item_bytes;
}

/* With all the planes' rows laid end to end, a task copies those that start within its share. */
static void stage_share(void *context, int index, int seat)
{
    const Staging *staging = context;
    int64_t from = index * staging->bytes_a_task;
    (void)seat;
    for (const Staged *staged = staging->planes; staged < staging->planes + staging->count; staged++) {
        const Grid *plane = &staged->plane;
        const int64_t bytes = row_bytes(plane), to = from + staging->bytes_a_task;
        uint8_t *out = staging->memory + staged->offset;
        for (int64_t y = (MAX(from, 0) + bytes - 1) / bytes; y < plane->rows && y * bytes < to; y++)
            copy_row(out + y * staged->pitch, plane->data + y * plane->row_stride, (size_t)bytes);
        from -= bytes * plane->rows;
    }
    fence();
}

const char *yk_stage(uint8_t *memory, ptrdiff_t length, const Staged *planes, size_t count, int threads)
{
    const Grid whole = {memory, 1, length, 0, 1, 1, false};
    int64_t total = 0;
    for (const Staged *staged = planes; staged < planes + count; staged++) {
        const Grid *plane = &staged->plane;
        if (plane->rows < 1 || plane->columns < 1 || plane->column_stride != plane->item_bytes)
            return "a plane to stage needs rows that are contiguous and not empty";
        if (staged->offset < 0 || staged->offset > length || staged->pitch < row_bytes(plane) ||
            (length - staged->offset) / staged->pitch < plane->rows)
            return "a plane does not fit its place in the staging memory";
        if (yk_overlap(plane, &whole))
            return "a plane lies in the staging memory";
        total += row_bytes(plane) * plane->rows;
    }
    threads = copying_threads(threads, total);
    const int tasks = threads == 1 ? 1 : threads * TASKS_A_THREAD;
    Staging staging = {memory, planes, count, (total + tasks - 1) / tasks};
    yk_run_tasks(stage_share, &staging, tasks, threads);
    return NULL;
}
