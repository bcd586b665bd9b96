/* Assets in the world file: immutable, made of blocks, and found by the hash of their content. */
#pragma once

#include "store/store.h"

typedef struct stored_block {
    uint64_t place;
    bytes data;
} stored_block;

/* An asset has no hash until it is finished, and lasts only if an edit then claims it, or while a baseline
 * names it. */
status asset_store_begin(store *self, int64_t *asset, fault *why);
status asset_store_put_blocks(store *self, int64_t asset, const stored_block *blocks, size_t count, fault *why);

/* If the world has this content already, the new copy is discarded. */
status asset_store_finish(store *self, int64_t asset, bytes hash, bytes description, fault *why);
status asset_store_discard(store *self, int64_t asset, fault *why);

/* For a new world, whose first checkpoint is no edit. */
status asset_store_claim(store *self, bytes hash, fault *why);

/* Removes all that is unclaimed, and gives its room back. Only while nothing is being imported; opening does it too. */
status asset_store_sweep(store *self, fault *why);

status asset_store_find(store *self, bytes hash, int64_t *asset, buffer *description, fault *why);
status asset_store_get_block(store *self, int64_t asset, uint64_t place, buffer *out, fault *why);
