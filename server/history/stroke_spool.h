/* The brushwork of one export, as assets for a client to fetch. They lie in a scratch file beside the world, which thus
 * does not grow. One thread at a time. */
#pragma once

#include "history/stroke_asset.h"

typedef struct stroke_spool stroke_spool;

stroke_spool *stroke_spool_create(store *file);
void stroke_spool_destroy(stroke_spool *self);

/* `hash` is the one that the same strokes get in a world. It is left alone for an empty layer. */
status stroke_spool_add_layer(stroke_spool *self, const brushwork *strokes, const object *brushed, asset_hash *hash,
                              fault *why);

/* Appends an asset's description for part 0, and its parts from 1 on. STATUS_NOT_FOUND if there is no such thing. */
status stroke_spool_read(const stroke_spool *self, bytes hash, uint64_t part, buffer *out, fault *why);
