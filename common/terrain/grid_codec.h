/* Lossless packing of a grid of 32-bit integers: the core of pages, deltas, brushwork and imported rasters.
 *
 * Each value is predicted as left + below - corner, in wrapping arithmetic. The zigzagged errors are split into byte
 * planes, and each plane that is not all zero is one zstd frame. */
#pragma once

#include "base/wire.h"

/* Working memory, reused from call to call. One per thread. */
typedef struct grid_codec grid_codec;

typedef struct grid {
    int32_t *values;
    size_t width, height, stride;
} grid;

grid_codec *grid_codec_create(void);
void grid_codec_destroy(grid_codec *codec);

/* Appends the values, but not the grid's size. */
void grid_encode(grid_codec *codec, grid source, buffer *out);

/* Fills `target`, whose size is the caller's to know and to bound. The input may be hostile; if `in` has failed
 * afterwards, `target` holds nothing usable. */
void grid_decode(grid_codec *codec, wire_reader *in, grid target);
