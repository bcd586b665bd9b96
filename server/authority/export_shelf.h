/* The brushwork of each client's latest export, for as long as it may be fetching that. Any thread. */
#pragma once

#include "history/stroke_spool.h"

typedef struct export_shelf export_shelf;

export_shelf *export_shelf_create(void);
void export_shelf_destroy(export_shelf *self);

/* Takes the spool over. A client that has left may come back for its export, so that stays until the next is put. */
void export_shelf_put(export_shelf *self, uint64_t client, stroke_spool *spool);
void export_shelf_note_leaving(export_shelf *self, uint64_t client);

/* As stroke_spool_read. */
status export_shelf_read(export_shelf *self, bytes hash, uint64_t part, buffer *out, fault *why);
