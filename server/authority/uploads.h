/* Assets that clients bring, until an edit names them, and the sweep of those that nothing names. Both run in order on
 * a thread of their own. For the authority's thread; not for other rooms. */
#pragma once

#include "authority/intent.h"
#include "base/waker.h"

typedef struct uploads uploads;

uploads *uploads_create(store *file, outcome_list *outcomes, bool threaded, waker *wake);

/* Finishes what is queued without answering, and sweeps. */
void uploads_destroy(uploads *self);

/* A client has one upload at a time. A part that it sends again after a break is answered again, and the upload goes on
 * from the next. */
void uploads_take(uploads *self, const intent *part, uint64_t now_ms);

/* What the client has brought and not used is given up at that time, unless it brings more. */
void uploads_expire(uploads *self, const client_key *client, uint64_t at_ms);

/* Asks for a sweep of the assets that nothing names any more, and with `unclaimed` of those that nothing ever has. */
void uploads_ask_for_sweep(uploads *self, bool unclaimed);

/* Returns whether a sweep is under way. One begins only if `may_sweep`. */
bool uploads_tick(uploads *self, uint64_t now_ms, bool may_sweep);
