/* The AVX2 tier. Compilers do not find the multiply-add of pairs, so the blocks have intrinsics. */
#include "../avx2.h"

#ifdef YK_AVX2
#define TIER AVX2
#include "loops.h"

/* Sums of pairs of columns, of two kinds, as four blocks of each. */
AVX2 INLINE void store_blocks(double *first, double *second, __m256i first_pairs, __m256i second_pairs)
{
    const __m256i blocks = _mm256_permute4x64_epi64(_mm256_hadd_epi32(first_pairs, second_pairs), 0xd8);
    _mm256_storeu_pd(first, _mm256_cvtepi32_pd(_mm256_castsi256_si128(blocks)));
    _mm256_storeu_pd(second, _mm256_cvtepi32_pd(_mm256_extracti128_si256(blocks, 1)));
}

AVX2 INLINE void add_lanes(PlaneErrors *errors, __m256i largest, __m256i differing, __m256d total)
{
    uint16_t gaps[16];
    int32_t counts[8];
    double totals[4];
    _mm256_storeu_si256((__m256i *)gaps, largest);
    _mm256_storeu_si256((__m256i *)counts, differing);
    _mm256_storeu_pd(totals, total);
    for (int lane = 0; lane < 16; lane++)
        errors->largest = MAX(errors->largest, gaps[lane]);
    for (int lane = 0; lane < 8; lane++)
        errors->differing += counts[lane];
    errors->squared_error += totals[0] + totals[1] + totals[2] + totals[3];
}

AVX2 static void sum_narrow_blocks(BlockSums sums, const uint16_t *a, const uint16_t *b, int pitch,
                                   PlaneErrors *errors)
{
    const __m256i zero = _mm256_setzero_si256(), ones = _mm256_set1_epi16(1);
    __m256i largest = zero, differing = zero;
    __m256d total = _mm256_setzero_pd();
    for (int x = 0; x < pitch; x += SPAN) {
        __m256i sum_a = zero, sum_b = zero, products = zero, squares = zero, unequal = zero;
        for (int y = 0; y < BLOCK; y++) {
            const __m256i p = _mm256_loadu_si256((const __m256i *)(a + y * pitch + x));
            const __m256i q = _mm256_loadu_si256((const __m256i *)(b + y * pitch + x));
            const __m256i gap = _mm256_abs_epi16(_mm256_sub_epi16(p, q));
            sum_a = _mm256_add_epi16(sum_a, p);
            sum_b = _mm256_add_epi16(sum_b, q);
            products = _mm256_add_epi32(products, _mm256_madd_epi16(p, q));
            squares = _mm256_add_epi32(squares, _mm256_madd_epi16(gap, gap));
            largest = _mm256_max_epu16(largest, gap);
            unequal = _mm256_add_epi16(unequal, _mm256_min_epu16(gap, ones));
        }
        const int block = x / BLOCK;
        store_blocks(sums.a + block, sums.b + block, _mm256_madd_epi16(sum_a, ones),
                     _mm256_madd_epi16(sum_b, ones));
        store_blocks(sums.products + block, sums.errors + block, products, squares);
        differing = _mm256_add_epi32(differing, _mm256_madd_epi16(unequal, ones));
        total = _mm256_add_pd(total, _mm256_loadu_pd(sums.errors + block));
    }
    add_lanes(errors, largest, differing, total);
}

/* Eight blocks of one kind. */
AVX2 INLINE void store_eight(double *out, __m256i blocks)
{
    _mm256_storeu_pd(out, _mm256_cvtepi32_pd(_mm256_castsi256_si128(blocks)));
    _mm256_storeu_pd(out + 4, _mm256_cvtepi32_pd(_mm256_extracti128_si256(blocks, 1)));
}

/* Even and odd bytes are multiplied apart, so that each 32-bit lane is one block and nothing is shuffled. */
AVX2 static void sum_byte_blocks(BlockSums sums, const Grid *a, const Grid *b, int top, int count,
                                 PlaneErrors *errors)
{
    const __m256i zero = _mm256_setzero_si256(), ones = _mm256_set1_epi16(1), byte_ones = _mm256_set1_epi8(1);
    const __m256i low = _mm256_set1_epi16(0xff);
    const ptrdiff_t a_stride = a->row_stride, b_stride = b->row_stride;
    const uint8_t *a_rows = a->data + top * a_stride, *b_rows = b->data + top * b_stride;
    __m256i largest = zero, differing = zero;
    __m256d total = _mm256_setzero_pd();
    for (int x = 0; x < count; x += 32) {
        __m256i sum_a = zero, sum_b = zero, products = zero, squares = zero, unequal = zero;
        for (int y = 0; y < BLOCK; y++) {
            const uint8_t *at_a = a_rows + y * a_stride + x, *at_b = b_rows + y * b_stride + x;
            prefetch(at_a, BLOCK * a_stride);
            prefetch(at_b, BLOCK * b_stride);
            const __m256i p = _mm256_loadu_si256((const __m256i *)at_a);
            const __m256i q = _mm256_loadu_si256((const __m256i *)at_b);
            const __m256i gap = _mm256_sub_epi8(_mm256_max_epu8(p, q), _mm256_min_epu8(p, q));
            const __m256i p_even = _mm256_and_si256(p, low), p_odd = _mm256_srli_epi16(p, 8);
            const __m256i q_even = _mm256_and_si256(q, low), q_odd = _mm256_srli_epi16(q, 8);
            const __m256i gap_even = _mm256_and_si256(gap, low), gap_odd = _mm256_srli_epi16(gap, 8);
            sum_a = _mm256_add_epi16(sum_a, _mm256_maddubs_epi16(p, byte_ones));
            sum_b = _mm256_add_epi16(sum_b, _mm256_maddubs_epi16(q, byte_ones));
            products = _mm256_add_epi32(products, _mm256_madd_epi16(p_even, q_even));
            products = _mm256_add_epi32(products, _mm256_madd_epi16(p_odd, q_odd));
            squares = _mm256_add_epi32(squares, _mm256_madd_epi16(gap_even, gap_even));
            squares = _mm256_add_epi32(squares, _mm256_madd_epi16(gap_odd, gap_odd));
            largest = _mm256_max_epu8(largest, gap);
            unequal = _mm256_add_epi8(unequal, _mm256_min_epu8(gap, byte_ones));
        }
        const int block = x / BLOCK;
        store_eight(sums.a + block, _mm256_madd_epi16(sum_a, ones));
        store_eight(sums.b + block, _mm256_madd_epi16(sum_b, ones));
        store_eight(sums.products + block, products);
        store_eight(sums.errors + block, squares);
        differing = _mm256_add_epi32(differing, _mm256_sad_epu8(unequal, zero));
        total = _mm256_add_pd(total, _mm256_add_pd(_mm256_loadu_pd(sums.errors + block),
                                                   _mm256_loadu_pd(sums.errors + block + 4)));
    }
    add_lanes(errors, _mm256_max_epu16(_mm256_and_si256(largest, low), _mm256_srli_epi16(largest, 8)),
              differing, total);
}

const MetricKernels yk_avx2_metrics = {load_rows, sum_narrow_blocks, sum_wide_blocks, sum_windows,
                                       sum_byte_blocks};
#endif
