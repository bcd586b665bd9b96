/* Where on its map a raster lies. */
#pragma once

#include "terrain/page_key.h"
#include "terrain/raster_format.h"

#include <math.h>

/* The shade of an index image that changes nothing: 0.4 + 2 g / 255 is 1. */
#define INDEX_PLAIN_SHADE 76.5f

/* From its first sample to its last. */
static inline area raster_extent(const raster_description *self) {
    int32_t column = self->info.width / 2, row = self->info.height / 2;
    double west = self->easting - column * self->spacing_x_m, north = self->northing + row * self->spacing_y_m;
    return (area){west, north - (self->info.height - 1) * self->spacing_y_m,
                  west + (self->info.width - 1) * self->spacing_x_m, north};
}

/* By its first sample; it has its size already. A projection's last digits vary between machines, and are dropped. */
static inline void raster_put_on_map(raster_description *self, double west, double north, double step_x,
                                     double step_y) {
    int32_t column = self->info.width / 2, row = self->info.height / 2;
    self->spacing_x_m = step_x;
    self->spacing_y_m = step_y;
    self->easting = round((west + column * step_x) * 1e6) / 1e6;
    self->northing = round((north - row * step_y) * 1e6) / 1e6;
}
