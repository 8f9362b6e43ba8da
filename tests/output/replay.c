/* Runs recorded conversions on every tier, with no Python: for sanitizers, and for other processors.
 *
 * Every plane is a heap block of exactly its length. test_tiers.py writes the input.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output/output.h"

/* The painter is not linked, so its tiers are only names here. */
const Kernels yk_portable = {.name = "portable"};
#ifdef YK_NEON
const Kernels yk_simd128 = {.name = "neon", .vector_bits = 128};
#else
const Kernels yk_simd128 = {.name = "sse41", .vector_bits = 128};
const Kernels yk_avx2 = {.name = "avx2", .vector_bits = 256}, yk_avx512 = {.name = "avx512", .vector_bits = 512};
#endif
const char yk_no_memory[] = "out of memory";

static void *bytes(size_t length)
{
    void *data = malloc(length + !length);
    if (!data || fread(data, 1, length, stdin) != length)
        exit(2);
    return data;
}

static int integer(void)
{
    int32_t value;
    if (fread(&value, sizeof value, 1, stdin) != 1)
        exit(2);
    return value;
}

static float real(void)
{
    const int32_t bits = integer();
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void check(const char *why)
{
    if (why) {
        printf("refused: %s\n", why);
        exit(1);
    }
}

static void read_rect(Rect *rect)
{
    rect->x = integer(), rect->y = integer(), rect->width = integer(), rect->height = integer();
}

static void read_component(Component *c)
{
    c->plane = integer(), c->depth = integer(), c->step = integer(), c->place_count = integer();
    for (int i = 0; i < c->place_count; i++)
        c->places[i].word = integer(), c->places[i].shift = integer();
}

static void read_pass(Pass *pass, int word_bytes)
{
    read_rect(&pass->rect);
    pass->lines = integer(), pass->transposed = integer(), pass->blend = (Blend)integer();
    pass->alpha_gain = real();
    for (int left = integer(); left; left--) {
        const int count = integer(), taps = integer();
        void *first = bytes(4 * (size_t)count), *weights = bytes(4 * (size_t)count * (size_t)taps);
        check(yk_add_filter(pass, count, taps, first, weights));
        free(first), free(weights);
    }
    pass->input_count = integer();
    for (Input *input = pass->inputs; input < pass->inputs + pass->input_count; input++) {
        read_component(&input->component);
        input->x = &pass->filters[integer()], input->y = &pass->filters[integer()];
    }
    pass->result_count = integer();
    for (Result *result = pass->results; result < pass->results + pass->result_count; result++) {
        read_component(&result->component);
        for (int i = 0; i < MAX_PARTS; i++)
            result->mix.gains[i] = real();
        result->mix.bias = real(), result->mix.low = real(), result->mix.high = real();
        result->background = real(), result->floating = integer(), result->owner = integer();
    }
    check(yk_finish_pass(pass, word_bytes));
}

static size_t length_of(const Grid *plane)
{
    return (size_t)(plane->rows * plane->row_stride);
}

static void read_strip(Strip *strip)
{
    strip->top = integer(), strip->count = integer();
    for (Grid *plane = strip->planes; plane < strip->planes + strip->count; plane++) {
        plane->rows = integer(), plane->columns = integer();
        plane->column_stride = plane->item_bytes = integer(), plane->big_endian = integer();
        plane->row_stride = plane->columns * plane->item_bytes;
        plane->data = bytes(length_of(plane));
    }
}

static void free_strip(Strip *strip)
{
    for (int i = 0; i < strip->count; i++)
        free(strip->planes[i].data);
}

static bool agrees(const Conversion *conversion, const Strip *source, const Strip *before, const Strip *after,
                   int top, int bottom)
{
    Strip target = *before;
    bool same;
    for (Grid *plane = target.planes; plane < target.planes + target.count; plane++)
        plane->data = memcpy(malloc(length_of(plane) + !length_of(plane)), plane->data, length_of(plane));
    check(yk_convert(conversion, source, &target, top, bottom, 2, &same));
    for (int i = 0; i < target.count; i++)
        same &= !memcmp(target.planes[i].data, after->planes[i].data, length_of(&target.planes[i]));
    free_strip(&target);
    return same;
}

int main(void)
{
    const int count = integer();
    for (int index = 0; index < count; index++) {
        Conversion conversion = {.count = integer()};
        Strip source, before, after;
        const int word_bytes = integer(), top = integer(), bottom = integer();
        conversion.passes = calloc((size_t)conversion.count + 1, sizeof(Pass));
        for (int i = 0; i < conversion.count; i++)
            read_pass(&conversion.passes[i], word_bytes);
        if ((conversion.needs_opaque = integer())) {
            read_component(&conversion.alpha);
            read_rect(&conversion.opaque_rect);
        }
        read_strip(&source), read_strip(&before), read_strip(&after);
        for (const Kernels *const *tier = yk_tiers(); *tier; tier++) {
            for (int stream = 0; stream < 2; stream++) {
                yk_tier = *tier, yk_stream_bytes = stream ? 0 : SIZE_MAX;
                if (!agrees(&conversion, &source, &before, &after, top, bottom)) {
                    printf("conversion %d differs on %s\n", index, (*tier)->name);
                    exit(1);
                }
            }
        }
        free_strip(&source), free_strip(&before), free_strip(&after);
        for (int i = 0; i < conversion.count; i++)
            yk_free_pass(&conversion.passes[i]);
        free(conversion.passes);
    }
    for (const Kernels *const *tier = yk_tiers(); *tier; tier++)
        puts((*tier)->name);
    return 0;
}
