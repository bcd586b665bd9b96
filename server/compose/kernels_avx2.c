/* The only file that is compiled for AVX2. */
#include "compose/kernels.h"

#ifdef TERRANE_X86_64
#include "compose/kernel_loops.h"

#include <immintrin.h>

static inline __m256 locate(plane along, __m256 i, __m256 j, float low, float high) {
    __m256 place = (along.at + j * along.per_j) + i * along.per_i;
    return _mm256_min_ps(_mm256_max_ps(place, _mm256_set1_ps(low)), _mm256_set1_ps(high));
}

/* catmull_rom_weights, eight at a time. */
static inline void spline_weights(__m256 t, __m256 weights[4]) {
    __m256 square = t * t;
    weights[0] = t * (t * (1 - 0.5f * t) - 0.5f);
    weights[1] = 1 + square * (1.5f * t - 2.5f);
    weights[2] = t * (0.5f + t * (2 - 1.5f * t));
    weights[3] = square * (0.5f * t - 0.5f);
}

/* Gathers are slow, so each sample's four neighbours in a row come in one plain load. This sums the four rows of sample
 * `lane` in the lower half, and of sample `lane + 4` in the upper. */
#define SUM_ROWS(lane) ((ROW(lane, 0) + ROW(lane, 1)) + (ROW(lane, 2) + ROW(lane, 3)))
#define ROW(lane, k)                                                                                                   \
    (_mm256_loadu2_m128(rows[k] + first[(lane) + 4], rows[k] + first[lane]) * _mm256_permute_ps(down[k], (lane)*0x55))

static inline __m256 interpolate_eight(const float *const rows[4], const int32_t *first, __m256 u, __m256 v) {
    __m256 across[4], down[4];
    spline_weights(v, down);
    __m256 a = SUM_ROWS(0), b = SUM_ROWS(1), c = SUM_ROWS(2), d = SUM_ROWS(3);

    /* From one sample a register to one column a register. */
    __m256 ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
    __m256 cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
    spline_weights(u, across);
    return (_mm256_shuffle_ps(ab_low, cd_low, 0x44) * across[0] + _mm256_shuffle_ps(ab_low, cd_low, 0xee) * across[1]) +
           (_mm256_shuffle_ps(ab_high, cd_high, 0x44) * across[2] +
            _mm256_shuffle_ps(ab_high, cd_high, 0xee) * across[3]);
}

void kernels_avx2_sample(const raster_view *view, sample_run samples, float *values, float *weights) {
    /* In two passes, so that the indices are in memory by the time that the loads need them one by one. */
    _Alignas(32) int32_t first[RUN_ROOM];
    _Alignas(32) float u[RUN_ROOM], v[RUN_ROOM];
    const raster_view own = *view;
    for (size_t n = 0; n < samples.count; n += 8) {
        __m256 i = _mm256_loadu_ps(samples.i + n), j = _mm256_loadu_ps(samples.j + n);
        __m256 column = locate(own.column, i, j, own.min_column, own.max_column), west = _mm256_floor_ps(column);
        __m256 row = locate(own.row, i, j, own.min_row, own.max_row), north = _mm256_floor_ps(row);
        __m256i index = _mm256_mullo_epi32(_mm256_cvttps_epi32(north), _mm256_set1_epi32(own.stride));
        index = _mm256_add_epi32(_mm256_add_epi32(index, _mm256_cvttps_epi32(west)),
                                 _mm256_set1_epi32(own.origin - own.stride - 1));
        _mm256_store_si256((__m256i *)(void *)(first + n), index);
        _mm256_store_ps(u + n, column - west);
        _mm256_store_ps(v + n, row - north);
    }

    const float *const rows[4] = {own.samples, own.samples + own.stride, own.samples + 2 * own.stride,
                                  own.samples + 3 * own.stride};
    __m256 missing = _mm256_setzero_ps();
    for (size_t n = 0; n < samples.count; n += 8) {
        __m256 result = interpolate_eight(rows, first + n, _mm256_load_ps(u + n), _mm256_load_ps(v + n));
        missing = _mm256_or_ps(missing, _mm256_cmp_ps(result, result, _CMP_UNORD_Q));
        _mm256_storeu_ps(values + n, result);
    }
    for (size_t n = 0; _mm256_movemask_ps(missing) && n < samples.count; n++) {
        if (values[n] != values[n]) values[n] = sample_one(view, samples.i[n], samples.j[n], &weights[n]);
    }
}

const kernels kernels_avx2 = {"AVX2", kernels_avx2_sample, PLAIN_LOOPS};
#endif
