/* How large a world is, and how large it may get. */
#pragma once

#include "base/bounds.h"
#include "store/store.h"

/* Before other threads use the store, which has no limit until then. */
void store_limit_size(store *self, uint64_t max_bytes);

/* Without what is free inside the file. Does not touch the disk. */
uint64_t store_used_bytes(store *self);

/* Fails with STATUS_LIMIT, and says what to do, once the world has reached its limit. Does not touch the disk. */
status store_check_room(store *self, fault *why);

/* Likewise, once uploads that no edit uses yet have reached theirs. */
status store_check_upload_room(store *self, fault *why);
