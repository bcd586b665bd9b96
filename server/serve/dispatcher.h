/* Hands requests to the threads that do them, and bounds how many those hold for all clients together. Edits, exports
 * and uploads go to the authority, what concerns people to the directory, and other questions to a reader. */
#pragma once

#include "authority/authority.h"
#include "authority/directory.h"

typedef struct dispatcher dispatcher;

/* All that it points to must outlive the dispatcher. */
typedef struct dispatcher_desc {
    authority_desc edits; /* but for its areas, like the next */
    directory_desc people;
    const snapshot *committed;
    double (*work_clock)(void); /* optional; the calling thread's seconds */
} dispatcher_desc;

/* A query that has been answered. */
typedef struct answered_query {
    query work;
    double work_s;
    struct dispatcher *owner;
} answered_query;

/* NULL if the world's people or protected areas cannot be read. */
dispatcher *dispatcher_create(const dispatcher_desc *desc, fault *why);

/* Commits what the authority has worked out, and gives its last outcomes. Then only departures may be noted. */
outcome_list dispatcher_stop_edits(dispatcher *self);
void dispatcher_destroy(dispatcher *self);

/* While this is false, requests of that type must wait. */
bool dispatcher_has_room(const dispatcher *self, message_type type);

/* Both copy the intent. One gets an outcome, and the other an answered query. */
void dispatcher_submit(dispatcher *self, const intent *asked);
void dispatcher_query(dispatcher *self, const intent *asked, bool has_seat);

void dispatcher_note_departure(dispatcher *self, const client_key *client, departure how);

/* Passes the time in, and gives the authority's outcomes since the last call, which the caller frees. */
outcome_list dispatcher_tick(dispatcher *self, uint64_t now_ms, int64_t time_of_day_ms);

/* NULL if there is none yet. It lasts until the next call. */
answered_query *dispatcher_next_answer(dispatcher *self);

authority_counters dispatcher_get_counters(const dispatcher *self);
