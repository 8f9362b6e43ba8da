/* The decoders' vectors on SSE4.1. portable.c defines each operation. */
#include <string.h>

#include "../x86.h"
#include "decode.h"

#if defined(YK_SIMD128) && !defined(YK_NEON)
#define TIER SSE41
#define MOSAIC_LOOPS yk_mosaic_simd128
#define UNPACK yk_unpack_simd128
enum { LANES = 8 };
typedef __m128i Words;

#define all(value) _mm_set1_epi16((short)(value))
#define add _mm_add_epi16
#define both _mm_and_si128
#define up _mm_slli_epi16
#define down _mm_srli_epi16
#define low_product _mm_mullo_epi16
#define high_product _mm_mulhi_epu16
#define least _mm_min_epu16
#define less _mm_subs_epu16
#define load(at) _mm_loadu_si128((const __m128i *)(const void *)(at))
#define store(at, words) _mm_storeu_si128((__m128i *)(void *)(at), words)

TIER INLINE void load_pairs(const uint8_t *at, Words pair[2])
{
    const Words a = load(at), b = load(at + 16), even = _mm_set1_epi32(0xffff);
    pair[0] = _mm_packus_epi32(both(a, even), both(b, even));
    pair[1] = _mm_packus_epi32(_mm_srli_epi32(a, 16), _mm_srli_epi32(b, 16));
}

TIER INLINE void store_pairs(uint8_t *at, Words even, Words odd)
{
    store(at, _mm_unpacklo_epi16(even, odd));
    store(at + 16, _mm_unpackhi_epi16(even, odd));
}

TIER INLINE Words alternating_bytes(const Words pair[2])
{
    return add(least(pair[0], all(255)), up(least(pair[1], all(255)), 8));
}

TIER INLINE void store_pixels(uint8_t *at, const Words blue[2], const Words green[2], const Words red[2])
{
    const Words b = alternating_bytes(blue), g = alternating_bytes(green), r = alternating_bytes(red);
    store_pairs(at, _mm_unpacklo_epi8(b, g), _mm_unpacklo_epi8(r, all(0xffff)));
    store_pairs(at + 32, _mm_unpackhi_epi8(b, g), _mm_unpackhi_epi8(r, all(0xffff)));
}

typedef struct {
    Words bytes;
    ptrdiff_t offset;
} Picker;

TIER INLINE Picker picker(const Term *term, int at)
{
    return (Picker){load(term->bytes + 2 * at), term->offsets[at / 8]};
}

TIER INLINE Words pick(const uint8_t *repeat, const Picker *from)
{
    return _mm_shuffle_epi8(load(repeat + from->offset), from->bytes);
}

#include "mosaic_loops.h"
#include "unpack_loops.h"
#endif
