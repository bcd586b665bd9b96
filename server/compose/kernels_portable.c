#include "compose/kernel_loops.h"

static void sample(const raster_view *view, sample_run samples, float *values, float *weights) {
    for (size_t n = 0; n < samples.count; n++) values[n] = sample_one(view, samples.i[n], samples.j[n], &weights[n]);
}

const kernels *kernels_portable(void) {
    static const kernels set = {"portable", sample, PLAIN_LOOPS};
    return &set;
}

const kernels *kernels_vector(void) {
#ifdef TERRANE_AVX2
    if (__builtin_cpu_supports("avx2")) return &kernels_avx2;
#endif
    return NULL;
}

const kernels *kernels_fastest(void) {
    return kernels_vector() ? kernels_vector() : kernels_portable();
}
