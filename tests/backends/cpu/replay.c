/* Paints the scenes on standard input with every tier, between guard pages, and compares each result with the
 * one that came with the scene. test_tiers.py writes the input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels.h"

static int scene;

static void check(const char *why)
{
    if (why) {
        printf("scene %d: %s\n", scene, why);
        exit(1);
    }
}

static void *read_bytes(size_t count)
{
    void *bytes = malloc(count);
    check(fread(bytes, 1, count, stdin) == count ? NULL : "the input is cut short");
    return bytes;
}

static int read_int(void)
{
    int32_t value;
    check(fread(&value, sizeof value, 1, stdin) == 1 ? NULL : "the input is cut short");
    return value;
}

static void read_stages(Program *program)
{
    for (int stages = read_int(); stages; stages--) {
        const int kind = read_int(), length = read_int();
        float *numbers = read_bytes(4 * (12 + (size_t)length));
        check(yk_add_stage(program, kind, numbers, numbers + 12, length));
        free(numbers);
    }
    if (!program->stage_count)
        return;
    program->blue_first = read_int();
    program->precise = read_int();
    for (int k = 0; k < 2; k++) {
        const int axis = read_int();
        program->nearest[k] = axis < 0 ? NULL : &program->axes[axis];
    }
    const int32_t unit = read_int();
    memcpy(&program->alpha_unit, &unit, sizeof unit);
    program->missing = (uint32_t)read_int();
}

static void read_program(Program *program)
{
    for (int axes = read_int(); axes; axes--) {
        const int count = read_int(), taps = read_int(), bits = read_int();
        int32_t *first = read_bytes(4 * (size_t)count), *weights = read_bytes(4 * (size_t)count * taps);
        check(yk_add_axis(program, count, taps, bits, first, weights));
        free(first);
        free(weights);
    }
    for (Channel *channel = program->channels; channel < program->channels + 4; channel++) {
        Component *component = &channel->component;
        if (!(component->place_count = read_int()))
            continue;
        component->plane = read_int();
        component->depth = read_int();
        component->step = read_int();
        channel->x = &program->axes[read_int()];
        channel->y = &program->axes[read_int()];
        for (int i = 0; i < component->place_count; i++) {
            component->places[i].word = read_int();
            component->places[i].shift = read_int();
        }
    }
    for (int c = 0; c < 3; c++) {
        for (int k = 0; k < 3; k++)
            program->matrix.gains[c][k] = read_int();
        program->matrix.biases[c] = read_int();
    }
    program->matrix.level_bits = read_int();
    program->matrix.alpha_gain = read_int();
    program->matrix.alpha_bias = read_int();
    program->matrix.opacity = read_int();
    program->transposed = read_int();
    program->mirrored = read_int();
    program->blend = read_int();
    read_stages(program);
    check(yk_finish_program(program));
}

/* An array's bytes, from its lowest to its highest. */
typedef struct {
    Grid grid;
    size_t length, top_left;
    uint8_t *bytes;
} Array;

static Array read_array(void)
{
    Array array = {0};
    array.grid.rows = read_int();
    array.grid.columns = read_int();
    array.grid.row_stride = read_int();
    array.grid.column_stride = read_int();
    array.grid.item_bytes = read_int();
    array.grid.big_endian = read_int();
    array.top_left = (size_t)read_int();
    array.length = (size_t)read_int();
    array.bytes = read_bytes(array.length);
    return array;
}

enum { ROOM = 4 << 20, ARRAYS = 5 };

/* A copy that touches an unmapped page, with its first byte or with its last. */
static Grid guarded(const Array *array, int index, bool at_end)
{
    static uint8_t *rooms[ARRAYS];
    if (!rooms[index]) {
        const size_t page = (size_t)sysconf(_SC_PAGESIZE);
        rooms[index] = (uint8_t *)mmap(NULL, ROOM + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
        check(mprotect(rooms[index], ROOM, PROT_READ | PROT_WRITE) ? "no memory" : NULL);
    }
    uint8_t *start = rooms[index] + (at_end ? ROOM - array->length : 0);
    Grid grid = array->grid;
    grid.data = (uint8_t *)memcpy(start, array->bytes, array->length) + array->top_left;
    return grid;
}

static void replay(void)
{
    Program program = {0};
    Quad quad = {.program = &program};
    Array arrays[ARRAYS] = {0}; /* the planes, then the image */
    read_program(&program);
    quad.rect.x = read_int();
    quad.rect.y = read_int();
    quad.rect.width = read_int();
    quad.rect.height = read_int();
    const int planes = read_int();
    for (int i = 0; i <= planes; i++)
        arrays[i] = read_array();
    uint8_t *expected = read_bytes(arrays[planes].length);

    for (const Kernels *const *tier = yk_tiers(); *tier; tier++) {
        for (int at_end = 0; at_end < 2; at_end++) {
            Grid grids[ARRAYS];
            for (int i = 0; i <= planes; i++)
                grids[i] = guarded(&arrays[i], i, at_end);
            yk_tier = *tier;
            yk_stream_bytes = at_end ? SIZE_MAX : 0;
            check(yk_bind(&quad, grids, planes, &grids[planes]));
            check(yk_paint(&quad, 1, &grids[planes], 1 + at_end));
            check(memcmp(grids[planes].data, expected, arrays[planes].length) ? (*tier)->name : NULL);
        }
    }
    for (int i = 0; i <= planes; i++)
        free(arrays[i].bytes);
    free(expected);
    yk_free_program(&program);
}

int main(void)
{
    const int count = read_int();
    for (scene = 0; scene < count; scene++)
        replay();
    printf("%d scenes agree on", count);
    for (const Kernels *const *tier = yk_tiers(); *tier; tier++)
        printf(" %s", (*tier)->name);
    puts("");
    return 0;
}
