/* Builds a raster or a texture from what a client sends: a description, then the parts of terrain/asset_format.h.
 * All of it may be hostile. One thread at a time. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"

typedef struct asset_upload asset_upload;

/* About the most that an upload comes to hold. */
size_t asset_upload_foresee_bytes(bytes description);

status asset_upload_begin(store *file, bytes description, asset_upload **out, fault *why);

/* An empty block has no data. After the last block `*hash` is set, and the upload only needs destroying; so it does
 * after a failure. */
status asset_upload_add_block(asset_upload *self, bytes block, asset_hash *hash, fault *why);

/* Takes an unfinished asset out of the store again. */
void asset_upload_destroy(asset_upload *self);
