/* Which brush layers are out of the world, and since which edit. Their pages stay as long as the history has that edit,
 * since taking it back brings the layer back. After that they go with the unused assets. */
#pragma once

#include "store/store.h"

/* Appends to the `layer_changes` of a log entry. */
void removed_layer_store_describe(buffer *changes, uint32_t layer_id, bool is_removed);

/* For a layer that was removed no later than that edit. Does nothing if its removal is known. */
status removed_layer_store_add(store *self, uint32_t layer_id, uint64_t edit, fault *why);
