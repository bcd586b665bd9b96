/* The one queue that every edit passes through. For the authority's thread; not for other rooms.
 *
 * Each client's edits are taken in order, and clients take turns. A quick edit is worked out at once, from the latest
 * snapshot. A slow one goes to a worker, with the committed snapshot, and then catches up with what it has missed. If
 * one of those edits wrote what it read, it is worked out again, and this time holds such edits back. */
#pragma once

#include "authority/authority.h"
#include "authority/export_cache.h"

typedef struct edit_queue edit_queue;

typedef struct edit_queue_status {
    authority_counters counters;
    bool may_name_assets;                      /* an edit under way; then nothing may be swept */
    bool has_made_assets, has_released_assets; /* since the last call */
} edit_queue_status;

/* All must outlive the queue. `wake` is optional, and is rung when a tick would find something to do. */
edit_queue *edit_queue_create(const authority_desc *desc, export_cache *exports, outcome_list *outcomes, waker *wake);

/* Commits what has been worked out, and drops the rest without an answer. */
void edit_queue_destroy(edit_queue *self);

/* The server's own reload is dropped while another of its own is under way. */
void edit_queue_push(edit_queue *self, const intent *asked);

/* Refuses the client's edits that are not being committed yet. */
void edit_queue_withdraw(edit_queue *self, const client_key *client);
void edit_queue_note_leaving(edit_queue *self, const client_key *client);

/* While assets are being swept, no edit changes objects. True if another tick would get further at once. */
bool edit_queue_tick(edit_queue *self, int64_t time_ms, bool is_sweeping);

edit_queue_status edit_queue_take_status(edit_queue *self);
