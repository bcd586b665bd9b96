/* How an imported raster is kept: a pyramid of float blocks in the source's own units, with NaN for no data.
 *
 * Row 0 is the northern one. Sample i of level k + 1 lies on sample 2i of level k. A block without any data is not
 * stored. */
#pragma once

#include "terrain/grid_codec.h"

enum { BLOCK_SIDE = 128, RASTER_MAX_LEVELS = 19 };

typedef struct raster_info {
    int32_t width, height;
    double scale, offset; /* sample * scale + offset gives metres, or else a fraction of the stamp's heightRange */
    bool is_fraction;
} raster_info;

void raster_info_write(buffer *out, const raster_info *info);
bool raster_info_read(bytes stored, raster_info *out);

/* How many samples a side of `side` has at `level`. The last one lies on or past the edge. */
int32_t raster_level_side(int32_t side, int32_t level);
int32_t raster_level_count(const raster_info *info);

uint64_t raster_block_place(int32_t level, int32_t column, int32_t row);

/* Appends nothing if every sample is NaN. */
void raster_block_encode(grid_codec *codec, const float *samples, size_t width, size_t height, size_t stride,
                         buffer *out);

/* Fills the corner of `out`, whose rows are BLOCK_SIDE apart. */
bool raster_block_decode(grid_codec *codec, bytes stored, size_t width, size_t height, float *out);
