/* Streams rows into a stored raster pyramid. Memory follows the raster's width, not its area. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"
#include "terrain/raster_format.h"

typedef struct raster_builder raster_builder;

/* Copies the description, except for the range of the samples, which it finds itself. */
status raster_builder_create(store *file, const raster_description *described, raster_builder **out, fault *why);

/* From north to south, one channel after the other. Samples past RASTER_LARGEST_SAMPLE count as no data. */
status raster_builder_add_row(raster_builder *self, const float *samples, fault *why);

/* After the last row. The raster is stored under `*hash` if that is set; otherwise it receives the content's. */
status raster_builder_finish(raster_builder *self, asset_hash *hash, fault *why);

/* Takes an unfinished raster out of the store again. */
void raster_builder_destroy(raster_builder *self);
