/* Checking a pass, and laying its weights out for the kernels. */
#include <stdlib.h>
#include <string.h>

#include "output.h"

static bool repeats_by_two(const Filter *filter, int from, int to)
{
    return filter->first[to] == filter->first[from] + 2 * (to - from) &&
           !memcmp(filter->weights + 4 * from, filter->weights + 4 * to, 4 * sizeof(float));
}

static void classify(Filter *filter)
{
    filter->run = filter->taps == 1;
    filter->single = filter->convex = true;
    filter->eighths = filter->taps <= 4;
    for (int i = 0; i < filter->count; i++) {
        float sum = 0;
        for (int k = 0; k < filter->taps; k++) {
            const float weight = filter->weights[(ptrdiff_t)i * filter->stride + k];
            filter->single &= weight == 0 || weight == 1;
            filter->convex &= weight >= 0 && weight <= 1;
            filter->eighths &= filter->convex && 8 * weight == (float)(int)(8 * weight);
            sum += weight;
        }
        filter->convex &= sum > 0.9999f && sum < 1.0001f;
        filter->single &= sum == 1;
        filter->eighths &= sum == 1;
        filter->run &= filter->first[i] == filter->low + i;
    }
    filter->run &= filter->single;
    filter->means = filter->eighths;
    for (int i = 0; filter->means && i < filter->count; i++)
        filter->means = two_means(filter->weights + 4 * i).quarters > 0;
    if (filter->eighths) {
        const int middle = filter->count / 2;
        int from = middle, to = middle;
        while (from > 0 && repeats_by_two(filter, middle, from - 1))
            from--;
        while (to < filter->count && repeats_by_two(filter, middle, to))
            to++;
        filter->halving_from = from;
        filter->halving_to = to;
    }
}

const char *yk_add_filter(Pass *pass, int count, int taps, const int32_t *first, const float *weights)
{
    if (pass->filter_count == 2 * MAX_PARTS)
        return "a pass has too many filters";
    if (count < 1 || count > MAX_SIDE || taps < 1 || taps > MAX_SIDE)
        return "a filter is empty or too large";
    Filter *filter = &pass->filters[pass->filter_count++];
    const size_t length = (size_t)whole_blocks(count);
    *filter = (Filter){.count = count, .taps = taps, .stride = (taps + 3) / 4 * 4, .low = MAX_SIDE};
    filter->first = malloc(length * sizeof(int32_t));
    filter->weights = calloc(length * (size_t)filter->stride, sizeof(float));
    if (!filter->first || !filter->weights)
        return yk_no_memory;
    for (size_t i = 0; i < length; i++) {
        const size_t given = MIN(i, (size_t)count - 1);
        if (first[given] < 0 || first[given] > MAX_SIDE - taps)
            return "a filter's taps are out of range";
        filter->first[i] = first[given];
        filter->low = MIN(filter->low, first[given]);
        filter->high = MAX(filter->high, first[given] + taps);
        memcpy(filter->weights + i * (size_t)filter->stride, weights + given * (size_t)taps,
               (size_t)taps * sizeof(float));
    }
    classify(filter);
    return NULL;
}

static void free_pairs(Pairs *pairs)
{
    free(pairs->starts);
    free(pairs->joined);
    free(pairs->factors);
    for (int tap = 0; tap < 2; tap++) {
        free(pairs->shuffles[tap]);
        free(pairs->weights[tap]);
    }
    *pairs = (Pairs){0};
}

static const char *join_pairs(Pairs *pairs, size_t length)
{
    pairs->joined = malloc(4 * length);
    pairs->factors = malloc(2 * length * sizeof(int16_t));
    if (!pairs->joined || !pairs->factors)
        return yk_no_memory;
    for (size_t i = 0; i < length; i++) {
        for (size_t tap = 0; tap < 2; tap++) {
            pairs->joined[4 * i + 2 * tap] = pairs->shuffles[tap][4 * i + 1];
            pairs->joined[4 * i + 2 * tap + 1] = pairs->shuffles[tap][4 * i];
        }
        pairs->factors[2 * i] = (int16_t)(pairs->weights[0][i] * (1 << WEIGHT_BITS) + 0.5f);
        pairs->factors[2 * i + 1] = (int16_t)((1 << WEIGHT_BITS) - pairs->factors[2 * i]);
    }
    return NULL;
}

/* For a plane of contiguous little-endian words. No load passes the last code that the filter touches. */
static const char *lay_out_pairs(Input *input, int word_bytes)
{
    enum { LOAD = 16, ZERO = 0x80 };
    const Grid plane = {NULL, 1, PTRDIFF_MAX, 0, word_bytes, word_bytes, false};
    const Filter *filter = input->x;
    const size_t length = (size_t)whole_blocks(filter->count);
    Pairs *pairs = &input->pairs;
    Source source;
    if (filter->run || filter->taps > 2 || input->component.place_count != 1 ||
        yk_locate(&source, &input->component, &plane, 1, 1))
        return NULL;
    pairs->step = source.step;
    pairs->taps = filter->taps;
    pairs->place = source.places[0];
    pairs->starts = malloc(length / 4 * sizeof(int32_t));
    for (int tap = 0; tap < 2; tap++) {
        pairs->shuffles[tap] = malloc(4 * length);
        pairs->weights[tap] = malloc(length * sizeof(float));
        if (!pairs->starts || !pairs->shuffles[tap] || !pairs->weights[tap])
            return yk_no_memory;
        memset(pairs->shuffles[tap], ZERO, 4 * length);
    }
    const ptrdiff_t end = (filter->high - 1) * source.step + pairs->place.high + 1;
    for (size_t i = 0; i < length; i++) {
        const int32_t *four = filter->first + i / 4 * 4;
        const int lowest = MIN(MIN(four[0], four[1]), MIN(four[2], four[3]));
        const ptrdiff_t start = MIN(lowest * source.step + pairs->place.low, end - LOAD);
        for (int tap = 0; tap < 2; tap++) {
            const ptrdiff_t at = (filter->first[i] + MIN(tap, filter->taps - 1)) * source.step - start;
            if (start < 0 || start > INT32_MAX || at + pairs->place.high >= LOAD) {
                free_pairs(pairs);
                return NULL;
            }
            pairs->shuffles[tap][4 * i] = (uint8_t)(at + pairs->place.low);
            if (!source.bytes)
                pairs->shuffles[tap][4 * i + 1] = (uint8_t)(at + pairs->place.high);
            pairs->weights[tap][i] = filter->weights[4 * i + (size_t)tap];
        }
        pairs->starts[i / 4] = (int32_t)start;
    }
    return source.bytes && filter->convex ? join_pairs(pairs, length) : NULL;
}

const char *yk_finish_pass(Pass *pass, int word_bytes)
{
    const Rect rect = pass->rect;
    if (rect.x < 0 || rect.y < 0 || rect.width < 1 || rect.height < 1 || rect.x > MAX_SIDE - rect.width ||
        rect.y > MAX_SIDE - rect.height || pass->lines < 1 || pass->lines > 4)
        return "a pass's rectangle is impossible";
    if (pass->result_count < 1 || (unsigned)pass->blend > BLEND_PREMULTIPLIED ||
        (pass->blend != BLEND_NONE && pass->input_count < 1))
        return "a pass lacks its results or its alpha";
    for (int i = 0; i < pass->result_count; i++) {
        const Result *result = &pass->results[i];
        const int depth = result->component.depth;
        if (result->floating ? depth != FLOAT_DEPTH && (depth != 16 || pass->blend == BLEND_PREMULTIPLIED)
                             : depth > 16)
            return "a result's depth is impossible";
    }
    for (int i = 0; i < pass->input_count; i++) {
        Input *input = &pass->inputs[i];
        if (input->x->count != rect.width || input->y->count != rect.height)
            return "a filter does not fit its pass";
        const char *why = pass->transposed ? NULL : lay_out_pairs(input, word_bytes);
        if (why)
            return why;
    }
    return NULL;
}

void yk_free_pass(Pass *pass)
{
    for (int i = 0; i < pass->filter_count; i++) {
        free(pass->filters[i].first);
        free(pass->filters[i].weights);
    }
    for (int i = 0; i < MAX_PARTS; i++)
        free_pairs(&pass->inputs[i].pairs);
}
