/* Stores an asset that is no raster, part by part. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"
#include "terrain/asset_format.h"

typedef struct blob_builder blob_builder;

status blob_builder_create(store *file, blob_builder **out, fault *why);

/* The hash covers `content`, which is the part itself or what that unpacks to. */
status blob_builder_add_part(blob_builder *self, bytes part, bytes content, fault *why);

/* Counts the parts itself. With none, nothing is stored, and `hash` is left alone. */
status blob_builder_finish(blob_builder *self, asset_description described, asset_hash *hash, fault *why);

/* Takes an unfinished asset out of the store again. */
void blob_builder_destroy(blob_builder *self);

/* An asset's hash starts as zeros, and takes in the content of each part and then the description. */
void blob_hash_add(asset_hash *chain, bytes piece);
