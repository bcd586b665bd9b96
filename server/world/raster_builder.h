/* Streams rows into a stored raster pyramid. Memory follows the raster's width, not its area. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"
#include "world/raster_format.h"

typedef struct raster_builder raster_builder;

status raster_builder_create(store *file, int32_t width, int32_t height, raster_builder **out, fault *why);

/* From north to south. Samples are finite or NaN. */
status raster_builder_add_row(raster_builder *self, const float *samples, fault *why);

/* After the last row. `info` repeats the size. */
status raster_builder_finish(raster_builder *self, const raster_info *info, asset_hash *out, fault *why);

/* Takes an unfinished raster out of the store again. */
void raster_builder_destroy(raster_builder *self);
