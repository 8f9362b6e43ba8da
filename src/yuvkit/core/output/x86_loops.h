/* The x86 tiers' kernels, from the instructions that all three have under one name.
 *
 * A tier includes this after defining VECTOR, LANES, `Floats`, `Words`, `as_floats`, OP and WHOLE, which name
 * its intrinsics, and NARROWER, the tier for rows shorter than a vector. It also defines all that crosses
 * lanes:
 *
 *     load_each, lane           a lane from each address; one lane of a vector
 *     before_unpacking          puts halves of lanes where unpacking two vectors leaves the bytes in order
 *     after_packing             restores the order once two vectors are packed; after_packing_twice, four
 *     load_triples, in_lanes    four pixels of three bytes in each lane; a shuffle moved to where they lie
 *     one_later                 each eight bytes move on a place, and the last of `before` come first
 */
#define same_floats OP(set1_ps)
#define same_words(word) OP(set1_epi32)((int)(word))
#define same_halves(half) OP(set1_epi16)((short)(half))
#define load_floats OP(loadu_ps)
#define store_floats OP(storeu_ps)
#define load_words(at) WHOLE(loadu)((const Words *)(at))
#define store_words(at, words) WHOLE(storeu)((Words *)(at), words)
#define add OP(add_ps)
#define multiply OP(mul_ps)
#define and_words WHOLE(and)
#define or_words WHOLE(or)
#define to_floats OP(cvtepi32_ps)
#define to_words OP(cvttps_epi32)
#define clip(value, low, high) OP(min_ps)(OP(max_ps)(value, low), high)
#define shift_left(words, bits) OP(sll_epi32)(words, _mm_cvtsi32_si128(bits))
#define shuffle OP(shuffle_epi8)
#define put_floats(at, values, stream) put(at, WHOLE(castps)(values), stream)

INLINE VECTOR Floats add_pairs(Floats a, Floats b)
{
    return add(OP(shuffle_ps)(a, b, _MM_SHUFFLE(2, 0, 2, 0)), OP(shuffle_ps)(a, b, _MM_SHUFFLE(3, 1, 3, 1)));
}

INLINE VECTOR void store_lanes(void *at, ptrdiff_t apart, Words words)
{
    for (int k = 0; k < LANES; k++)
        _mm_storeu_si128((__m128i *)((uint8_t *)at + k * apart), lane(words, k));
}

/* A streamed vector need only be aligned as a lane is. */
INLINE VECTOR void put(void *at, Words words, bool stream)
{
    for (int k = 0; stream && k < LANES; k++)
        _mm_stream_si128((__m128i *)at + k, lane(words, k));
    if (!stream)
        store_words(at, words);
}

#include "vector_floats.h"
#include "x86_bytes.h"
