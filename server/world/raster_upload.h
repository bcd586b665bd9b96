/* Builds a raster from the parts that a client sends: a description, then the blocks of its finest level, row by row.
 * All of it may be hostile. One thread at a time. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"

typedef struct raster_upload raster_upload;

status raster_upload_begin(store *file, bytes description, raster_upload **out, fault *why);

/* An empty block has no data. After the last block `*hash` is set, and the upload only needs destroying; so it does
 * after a failure. */
status raster_upload_add_block(raster_upload *self, bytes block, asset_hash *hash, fault *why);

/* Takes an unfinished raster out of the store again. */
void raster_upload_destroy(raster_upload *self);
