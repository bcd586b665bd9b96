#include "compose/kernel_loops.h"

static void sample(const raster_view *view, sample_run samples, float *values, float *weights) {
    for (size_t n = 0; n < samples.count; n++) values[n] = sample_one(view, samples.i[n], samples.j[n], &weights[n]);
}

/* The first processors with AVX-512 slow down for it, and are told by their lack of VBMI. */
const kernels *kernels_supported(size_t number) {
    static const kernels portable = {"portable", sample, PLAIN_LOOPS};
#ifdef TERRANE_X86_64
    if (number == 1 && __builtin_cpu_supports("avx2")) return &kernels_avx2;
    if (number == 2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vbmi"))
        return &kernels_avx512;
#endif
    return number ? NULL : &portable;
}

const kernels *kernels_fastest(void) {
    size_t number = 0;
    while (kernels_supported(number + 1)) number++;
    return kernels_supported(number);
}
