/* The brushwork of each client's latest export, for as long as it may be fetching that. Any thread. */
#pragma once

#include "history/stroke_spool.h"

typedef struct export_cache export_cache;

export_cache *export_cache_create(void);
void export_cache_destroy(export_cache *self);

/* Takes the spool over. A client that has left may come back for its export, so that stays until the next is put. */
void export_cache_put(export_cache *self, uint64_t client, stroke_spool *spool);
void export_cache_note_leaving(export_cache *self, uint64_t client);

/* As stroke_spool_read. */
status export_cache_read(export_cache *self, bytes hash, uint64_t part, buffer *out, fault *why);
