/* Heights made from noise. Their bits are part of the stored format: a world keeps only the recipe. */
#pragma once

#include "mission/schema.h"

typedef struct generator {
    generator_kind kind;
    uint32_t seed;
    double feature_size_m;
} generator;

/* Fills `out` with values from about 0 to 1, for at most PAGE_SIDE places relative to the stamp's centre. Detail too
 * fine for samples `spacing_m` apart is replaced by its mean, so that all levels agree. */
void generator_sample(const generator *self, double spacing_m, const double *x_m, const double *y_m, size_t count,
                      float *out);
