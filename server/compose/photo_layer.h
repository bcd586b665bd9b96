/* A TerrainPhoto, ready to be composed. A plain value. */
#pragma once

#include "compose/raster.h"
#include "mission/photo_place.h"

typedef struct photo_layer {
    uint64_t number; /* no other has it */
    photo_place place;
    raster source;
    double to_pixels[4]; /* from metres past its middle to columns and rows past it, row by row */
    double opacity, falloff_m;
} photo_layer;

/* Gives its shorter side in the world, or 0 if it is hidden. Fails only if its stored file cannot be used. */
status photo_layer_from_object(const object *described, frame outer, block_cache *blocks, photo_layer *out,
                               double *narrow_m, fault *why);
