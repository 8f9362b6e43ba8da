/* The decoders' vectors on AVX2. portable.c defines each operation. */
#include <string.h>

#include "../avx2.h"
#include "decode.h"

#ifdef YK_AVX2
#define TIER AVX2
#define MOSAIC_LOOPS yk_mosaic_avx2
#define UNPACK yk_unpack_avx2
enum { LANES = 16 };
typedef __m256i Words;

#define all words
#define add _mm256_add_epi16
#define both _mm256_and_si256
#define up _mm256_slli_epi16
#define down _mm256_srli_epi16
#define low_product _mm256_mullo_epi16
#define high_product _mm256_mulhi_epu16
#define least _mm256_min_epu16
#define less _mm256_subs_epu16
#define load load32
#define store store32

/* The low halves of two vectors at `low`, and their high halves at `high`. */
TIER INLINE void store_halves(uint8_t *low, uint8_t *high, Words a, Words b)
{
    store(low, _mm256_permute2x128_si256(a, b, 0x20));
    store(high, _mm256_permute2x128_si256(a, b, 0x31));
}

TIER INLINE void load_pairs(const uint8_t *at, Words pair[2])
{
    const Words a = load_halves(at, at + 32), b = load_halves(at + 16, at + 48),
                even = _mm256_set1_epi32(0xffff);
    pair[0] = _mm256_packus_epi32(both(a, even), both(b, even));
    pair[1] = _mm256_packus_epi32(_mm256_srli_epi32(a, 16), _mm256_srli_epi32(b, 16));
}

TIER INLINE void store_pairs(uint8_t *at, Words even, Words odd)
{
    store_halves(at, at + 32, _mm256_unpacklo_epi16(even, odd), _mm256_unpackhi_epi16(even, odd));
}

TIER INLINE void store_pixels(uint8_t *at, const Words blue[2], const Words green[2], const Words red[2])
{
    /* Each half of these has eight even pixels, and then eight odd ones. */
    const Words b = _mm256_packus_epi16(blue[0], blue[1]), g = _mm256_packus_epi16(green[0], green[1]);
    const Words r = _mm256_packus_epi16(red[0], red[1]), x = all(0xffff);
    const Words bg[2] = {_mm256_unpacklo_epi8(b, g), _mm256_unpackhi_epi8(b, g)};
    const Words rx[2] = {_mm256_unpacklo_epi8(r, x), _mm256_unpackhi_epi8(r, x)};
    Words even = _mm256_unpacklo_epi16(bg[0], rx[0]), odd = _mm256_unpacklo_epi16(bg[1], rx[1]);
    store_halves(at, at + 64, _mm256_unpacklo_epi32(even, odd), _mm256_unpackhi_epi32(even, odd));
    even = _mm256_unpackhi_epi16(bg[0], rx[0]), odd = _mm256_unpackhi_epi16(bg[1], rx[1]);
    store_halves(at + 32, at + 96, _mm256_unpacklo_epi32(even, odd), _mm256_unpackhi_epi32(even, odd));
}

typedef struct {
    Words bytes;
    ptrdiff_t low, high;
} Picker;

TIER INLINE Picker picker(const Term *term, int at)
{
    return (Picker){load(term->bytes + 2 * at), term->offsets[at / 8], term->offsets[at / 8 + 1]};
}

TIER INLINE Words pick(const uint8_t *repeat, const Picker *from)
{
    return _mm256_shuffle_epi8(load_halves(repeat + from->low, repeat + from->high), from->bytes);
}

#include "mosaic_loops.h"
#include "unpack_loops.h"
#endif
