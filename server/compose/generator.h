/* Heights made from noise. Their bits are part of the stored format: a world keeps only the recipe. */
#pragma once

#include "compose/kernels.h"

/* Any kind but GENERATOR_ERODED, which is a raster once it is baked. */
typedef struct generator {
    generator_kind kind;
    uint32_t seed;
    double feature_size_m;
    double half_width_m, half_height_m; /* of the stamp; islands and craters fill it */
} generator;

/* At most RUN_MAX places, relative to the stamp's centre. */
typedef struct generator_query {
    const kernels *loops;
    double spacing_m;
    const double *x_m, *y_m;
    size_t count;
} generator_query;

/* Fills `out` with values from about 0 to 1. Detail too fine for the spacing is replaced by its mean, so that all
 * levels agree. */
void generator_sample(const generator *self, const generator_query *query, float *out);
