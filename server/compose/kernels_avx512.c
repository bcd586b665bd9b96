/* The only file that is compiled for AVX-512. Sampling is bound by its loads, and gains nothing from wider vectors. */
#include "compose/kernels.h"

#ifdef TERRANE_X86_64
#include "compose/kernel_loops.h"

const kernels kernels_avx512 = {"AVX-512", kernels_avx2_sample, PLAIN_LOOPS};
#endif
