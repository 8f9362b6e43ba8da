/* The decoders on any processor: vectors of one lane. This defines each operation for the other tiers. */
#include <string.h>

#include "decode.h"

#define TIER
#define MOSAIC_LOOPS yk_mosaic_portable
#define UNPACK yk_unpack_portable
enum { LANES = 1 };
typedef uint16_t Words;

#define all(value) ((Words)(value))
#define add(a, b) ((Words)((a) + (b)))
#define both(a, b) ((Words)((a) & (b)))
#define up(a, bits) ((Words)((a) << (bits)))
#define down(a, bits) ((Words)((a) >> (bits)))
#define low_product(a, b) ((Words)((uint32_t)(a) * (b)))
#define high_product(a, b) ((Words)((uint32_t)(a) * (b) >> 16))

INLINE Words least(Words a, Words b)
{
    return MIN(a, b);
}

INLINE Words less(Words a, Words b)
{
    return (Words)(a - least(a, b));
}

INLINE Words load(const void *at)
{
    Words word;
    memcpy(&word, at, sizeof word);
    return word;
}

INLINE void store(void *at, Words word)
{
    memcpy(at, &word, sizeof word);
}

INLINE void load_pairs(const uint8_t *at, Words pair[2])
{
    pair[0] = load(at), pair[1] = load(at + 2);
}

INLINE void store_pairs(uint8_t *at, Words even, Words odd)
{
    store(at, even), store(at + 2, odd);
}

/* Each argument is for an even pixel and an odd one, and is clipped to a byte. */
INLINE void store_pixels(uint8_t *at, const Words blue[2], const Words green[2], const Words red[2])
{
    for (int x = 0; x < 2; x++, at += 4) {
        at[0] = (uint8_t)least(blue[x], 255), at[1] = (uint8_t)least(green[x], 255);
        at[2] = (uint8_t)least(red[x], 255), at[3] = 255;
    }
}

/* Where the two bytes of a term lie, for the samples from `at` on. */
typedef struct {
    int low, high;
} Picker;

INLINE Picker picker(const Term *term, int at)
{
    const int offset = term->offsets[at / 8];
    return (Picker){offset + term->bytes[2 * at], offset + term->bytes[2 * at + 1]};
}

INLINE Words pick(const uint8_t *repeat, const Picker *from)
{
    return (Words)(repeat[from->low] | repeat[from->high] << 8);
}

#include "mosaic_loops.h"
#include "unpack_loops.h"
