/* Catmull-Rom interpolation in a grid of floats with NaN for no data. The vector kernels repeat its arithmetic in the
 * same order, and so give the same bits. */
#pragma once

#include "base/numbers.h"

#include <stddef.h>

/* At (u, v) past `corner`, which needs one sample before it and two after on both axes. NaN if any of those is. */
static inline float interpolate_cubic(const float *corner, ptrdiff_t stride, float u, float v) {
    float across[4], down[4], columns[4];
    catmull_rom_weights(u, across);
    catmull_rom_weights(v, down);
    for (int k = 0; k < 4; k++) {
        const float *column = corner + k - 1;
        columns[k] = (column[-stride] * down[0] + column[0] * down[1]) +
                     (column[stride] * down[2] + column[2 * stride] * down[3]);
    }
    return (columns[0] * across[0] + columns[1] * across[1]) + (columns[2] * across[2] + columns[3] * across[3]);
}

/* For where that gives NaN: bilinear, between the samples that are there. `coverage` receives their share. */
static inline float interpolate_present(const float *corner, ptrdiff_t stride, float u, float v, float *coverage) {
    const float values[] = {corner[0], corner[1], corner[stride], corner[stride + 1]};
    const float weights[] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
    float sum = 0, present = 0, missing = 0;
    for (int i = 0; i < 4; i++) {
        if (values[i] == values[i])
            sum += values[i] * weights[i], present += weights[i];
        else
            missing += weights[i];
    }
    *coverage = missing > 0 ? present : 1;
    return present > 0 ? sum / present : 0;
}
