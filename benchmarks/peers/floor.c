/* The least that any converter must do: read every input byte and write every output byte, in one pass. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint64_t Vector __attribute__((vector_size(16)));

enum { LINE = 64, STEP = 4 * LINE, AHEAD = 16 * LINE };

static inline Vector read_line(const uint8_t *at)
{
    Vector v[4];
    __builtin_prefetch(at + AHEAD);
    memcpy(v, at, LINE);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

uint64_t read_all(const uint8_t *in, size_t bytes)
{
    Vector mixed = {0};
    for (size_t at = 0; at + LINE <= bytes; at += LINE)
        mixed ^= read_line(in + at);
    return mixed[0] ^ mixed[1];
}

/* `out` is aligned to 16 bytes. */
void read_and_write(const uint8_t *in, size_t in_bytes, uint8_t *out, size_t out_bytes, int stream)
{
    const size_t steps = out_bytes / STEP, lines = in_bytes / LINE;
    Vector mixed = {0};
    for (size_t step = 0, owed = 0; step < steps; step++) {
        for (owed += lines; owed >= steps; owed -= steps, in += LINE)
            mixed ^= read_line(in);
        for (int i = 0; i < STEP; i += sizeof mixed, out += sizeof mixed) {
#ifdef __SSE2__
            if (stream) {
                _mm_stream_si128((__m128i *)out, (__m128i)mixed);
                continue;
            }
#endif
            memcpy(out, &mixed, sizeof mixed);
        }
    }
    memset(out, (int)mixed[0], out_bytes % STEP);
#ifdef __SSE2__
    _mm_sfence();
#endif
}
