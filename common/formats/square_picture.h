/* Resamples a picture, row by row as it is read, to a square power of two. Not for other rooms. */
#pragma once

#include "base/status.h"

#include <stdint.h>

/* For each pixel along one side of the square, the source pixels that make it. */
typedef struct square_filter {
    int32_t taps, *first;
    float *weights;
} square_filter;

/* Starts as {.max_side = ...}. */
typedef struct square_picture {
    int32_t max_side, side;
    uint8_t *rgb; /* three bytes a pixel; whole once every row has been added */

    bool is_copy;
    int32_t rows_in, rows_out;
    square_filter across, down;
    float *recent_rows, *sum;
} square_picture;

/* Chooses the side. Fails, naming `path`, for a source that is empty or more than `limit` across. */
status square_picture_begin(square_picture *self, const char *path, int64_t width, int64_t height, int32_t limit,
                            fault *why);

/* From the top. Four bytes a pixel, of which the last is ignored. */
void square_picture_add_row(square_picture *self, const uint8_t *rgba);

void square_picture_free(square_picture *self);
