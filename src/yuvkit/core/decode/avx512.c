/* The mosaic decoder's vectors on AVX-512. portable.c defines each operation. */
#include <string.h>

#include "../avx512.h"
#include "decode.h"

#ifdef YK_AVX2
#define TIER AVX512
#define MOSAIC_LOOPS yk_mosaic_avx512
enum { LANES = 32 };
typedef __m512i Words;

#define all wide_words
#define add _mm512_add_epi16
#define both _mm512_and_si512
#define up _mm512_slli_epi16
#define down _mm512_srli_epi16
#define low_product _mm512_mullo_epi16
#define high_product _mm512_mulhi_epu16
#define least _mm512_min_epu16
#define less _mm512_subs_epu16
#define load load64
#define store store64

TIER INLINE void load_pairs(const uint8_t *at, Words pair[2])
{
    for (int x = 0; x < 2; x++)
        pair[x] =
            _mm512_permutex2var_epi8(load(at), picking(word_numbers(), 4, 2 * x, 2 * x + 1), load(at + 64));
}

/* A word of `even`, a word of `odd`, and so on, from one half of each. */
TIER INLINE Words alternate(Words even, Words odd, int half)
{
    const Words items = add(down(word_numbers(), 1), _mm512_set1_epi32(LANES << 16));
    return _mm512_permutex2var_epi8(even, picking(items, 2, 32 * half, 32 * half + 1), odd);
}

TIER INLINE void store_pairs(uint8_t *at, Words even, Words odd)
{
    for (int half = 0; half < 2; half++)
        store(at + 64 * half, alternate(even, odd, half));
}

TIER INLINE void store_pixels(uint8_t *at, const Words blue[2], const Words green[2], const Words red[2])
{
    /* Each quarter of these has eight even pixels, and then eight odd ones. */
    const Words b = _mm512_packus_epi16(blue[0], blue[1]), g = _mm512_packus_epi16(green[0], green[1]);
    const Words r = _mm512_packus_epi16(red[0], red[1]);
    const Words pixels = _mm512_setr_epi32(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15);
    const Words first = _mm512_mullo_epi32(pixels, _mm512_set1_epi32(0x010101));
    for (int k = 0; k < 4; k++) {
        /* A masked shuffle leaves the rest of its indices in its result, so the fourth byte's are 255. */
        const Words places = _mm512_add_epi32(first, _mm512_set1_epi32(-0x1000000 + 0x4000 + 0x101010 * k));
        const Words two = _mm512_mask2_permutex2var_epi8(b, places, 0x3333333333333333, g);
        store(at + 64 * k, _mm512_mask_permutexvar_epi8(two, 0x4444444444444444, places, r));
    }
}

#include "mosaic_loops.h"
#endif
