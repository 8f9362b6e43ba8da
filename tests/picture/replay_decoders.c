/* Runs the decoders' calls on standard input with each tier, and writes what each made. Every row of every
 * plane ends at a guard page, and in a second run starts at one. test_decoder_tiers.py writes the input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "decode/decode.h"

/* The decoders need only the identity of a tier, so the rest of the core is left out. */
const Kernels *yk_tier;
static const Kernels TIERS[] = {{.vector_bits = 0}, {.vector_bits = 128}, {.vector_bits = 256}, {.vector_bits = 512}};
const char yk_no_memory[] = "no memory";

static void check(const char *why)
{
    if (why) {
        fprintf(stderr, "%s\n", why);
        exit(1);
    }
}

static void read_into(void *at, size_t count)
{
    check(fread(at, 1, count, stdin) == count ? NULL : "the input is cut short");
}

static int read_int(void)
{
    int32_t value;
    read_into(&value, sizeof value);
    return value;
}

static Grid guarded_plane(bool at_start)
{
    const int rows = read_int(), columns = read_int(), word = read_int();
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), length = (size_t)columns * word;
    const size_t open = (length + page - 1) / page * page, stride = open + page;
    uint8_t *memory = mmap(NULL, page + rows * stride, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check(memory == MAP_FAILED ? yk_no_memory : NULL);
    for (int y = 0; y < rows; y++)
        check(mprotect(memory + page + y * stride, open, PROT_READ | PROT_WRITE) ? "mprotect failed" : NULL);
    return (Grid){
        memory + page + (at_start ? 0 : open - length), rows, columns, (ptrdiff_t)stride, word, word, false};
}

static void release(const Grid *plane)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    munmap((void *)((uintptr_t)plane->data / page * page - page),
           page + (size_t)(plane->rows * plane->row_stride));
}

static void replay(int tiers)
{
    const bool at_start = read_int(), is_mosaic = read_int(), packed = read_int();
    const int count = read_int();
    Grid source = guarded_plane(at_start), targets[3];
    for (int y = 0; y < source.rows; y++)
        read_into(source.data + y * source.row_stride, (size_t)(source.columns * source.item_bytes));
    for (int i = 0; i < count; i++)
        targets[i] = guarded_plane(at_start);
    Mosaic mosaic;
    Tiles tiles;
    Packing packings[3];
    is_mosaic ? read_into(&mosaic, sizeof mosaic) : read_into(&tiles, sizeof tiles);
    if (packed)
        read_into(packings, count * sizeof *packings);
    for (int tier = 0; tier < tiers; tier++) {
        yk_tier = &TIERS[tier];
        check(is_mosaic ? yk_demosaic(targets, count, &source, &mosaic, 1)
                        : yk_decode_rows(targets, count, &source, &tiles, packed ? packings : NULL, 1));
        for (const Grid *target = targets; target < targets + count; target++) {
            for (int y = 0; y < target->rows; y++) {
                uint8_t *row = target->data + y * target->row_stride;
                fwrite(row, (size_t)target->item_bytes, (size_t)target->columns, stdout);
                memset(row, 0, (size_t)(target->item_bytes * target->columns));
            }
        }
    }
    release(&source);
    for (int i = 0; i < count; i++)
        release(&targets[i]);
}

int main(void)
{
    const int tiers = read_int();
    for (int calls = read_int(); calls; calls--)
        replay(tiers);
    return 0;
}
