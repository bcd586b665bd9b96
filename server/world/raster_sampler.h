/* Catmull-Rom sampling of a window of a raster. */
#pragma once

#include "world/raster.h"

/* Starts as {0}; free `samples`. */
typedef struct raster_window {
    rect bounds;
    float *samples;
    size_t capacity;
} raster_window;

/* Loads all that is needed to sample anywhere in `reach`, which is in columns and rows of `level`. */
void raster_window_load(raster_window *self, const raster *source, int32_t level, area reach, grid_codec *codec);

/* Whole coordinates give back the samples themselves. Next to missing data it interpolates between the samples that
 * are there, and `coverage`, otherwise 1, tells their share. */
void raster_window_sample(const raster_window *self, const double *columns, const double *rows, size_t count,
                          float *values, float *coverage);
