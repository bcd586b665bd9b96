/* How a photograph is sent and kept: a raster of LAYOUT_PHOTO, whose blocks each hold all four channels. Colours are
 * lossy, and alpha is exact. A pixel of level k + 1 spans two by two of level k. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/photo_codec.h"

static inline int32_t photo_level_side(int32_t side, int32_t level) {
    return ((side - 1) >> level) + 1;
}

/* The last level has at most two pixels each way. */
int32_t photo_level_count(int32_t width, int32_t height);

/* Takes a whole block, which is transparent past the photograph's edge. Appends nothing if all of it is. */
void photo_block_encode(grid_codec *codec, const photo_pixel *pixels, buffer *out);

/* `stored` may be hostile; after a failure `out` holds nothing usable. No bytes give transparent black. */
bool photo_block_decode(grid_codec *codec, bytes stored, photo_pixel *out);
