/* Writes heights as a float32 GeoTIFF in metres, piece by piece. The file appears whole or not at all. */
#pragma once

#include "base/status.h"

#include <stdint.h>

enum { GEOTIFF_BLOCK_SIDE = 256 }; /* writing one block after another needs the least memory */

typedef struct geotiff_writer geotiff_writer;

typedef struct geotiff_desc {
    const char *path;
    int32_t width, height;
    double west, north, step; /* of the first sample's centre, in map coordinates */
    const char *crs;          /* "EPSG:code", WKT, or "" */
} geotiff_desc;

status geotiff_writer_open(const geotiff_desc *desc, geotiff_writer **out, fault *why);

/* `heights` has the northern row first, and NaN where there is no ground. */
status geotiff_writer_put(geotiff_writer *self, int32_t column, int32_t row, int32_t width, int32_t height,
                          const float *heights, fault *why);

/* Both free the writer. */
status geotiff_writer_finish(geotiff_writer *self, fault *why);
void geotiff_writer_abandon(geotiff_writer *self);
