/* Assets in the world file: immutable, made of blocks, and found by the hash of their content. */
#pragma once

#include "store/store.h"

typedef struct stored_block {
    uint64_t place;
    bytes data;
} stored_block;

/* An asset has no hash until it is finished. It lasts while the objects, an edit in the history or a baseline name it.
 * The first two fail once the world has reached its size limit. */
status asset_store_begin(store *self, int64_t *asset, fault *why);
status asset_store_put_blocks(store *self, int64_t asset, const stored_block *blocks, size_t count, fault *why);

/* If the world has this content already, the new copy mends whatever is damaged in the old one, and is discarded. */
status asset_store_finish(store *self, int64_t asset, bytes hash, bytes description, fault *why);
status asset_store_discard(store *self, int64_t asset, fault *why);

/* For a new world: keeps it as long as the history has the first edit. */
status asset_store_claim(store *self, bytes hash, fault *why);

/* Both remove the assets that nothing names and the brush layers that cannot come back, and give free room back to the
 * disk. No edit of objects may be on its way into the log meanwhile. The first spares what has yet to be claimed. The
 * second is only for when nothing is being imported; opening does it too. */
status asset_store_release(store *self, fault *why);
status asset_store_sweep(store *self, fault *why);

status asset_store_find(store *self, bytes hash, int64_t *asset, buffer *description, fault *why);
status asset_store_describe(store *self, int64_t asset, buffer *hash, buffer *description, fault *why);
status asset_store_get_block(store *self, int64_t asset, uint64_t place, buffer *out, fault *why);
