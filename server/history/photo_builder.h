/* Stores a photograph from its finest blocks, and makes its coarser levels. Memory follows its width, not its area. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"
#include "terrain/raster_format.h"

enum { PHOTO_BATCH_BYTES = 4 << 20 }; /* of blocks, before they are stored; each batch waits for the disk once */

typedef struct photo_builder photo_builder;

/* Copies the description, which is of LAYOUT_PHOTO. */
status photo_builder_create(store *file, const raster_description *described, photo_builder **out, fault *why);

/* Takes the parts of terrain/asset_format.h in their order. They may be hostile. The last one sets `*hash`. */
status photo_builder_add_part(photo_builder *self, bytes part, asset_hash *hash, fault *why);

/* Takes an unfinished photograph out of the store again. */
void photo_builder_destroy(photo_builder *self);
