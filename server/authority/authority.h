/* Decides what happens to one world, on a thread of its own: every edit, upload and export goes through it. It knows
 * nothing of pages or connections. Any thread may call. */
#pragma once

#include "authority/intent.h"
#include "authority/protection.h"
#include "base/waker.h"
#include "history/reload.h"

typedef struct authority authority;

/* The world is the authority's own until it has stopped. The areas and the waker must outlive it. */
typedef struct authority_desc {
    world *target;
    source_reader source;
    protection *areas;
    bool threaded;         /* otherwise all work is done inside authority_tick, and a run is repeatable */
    waker *has_outcomes;   /* optional; rung when there are some to take */
    size_t step_max_bytes; /* of the log, after which a stroke goes on as a new step; 0 for STEP_MAX_BYTES */
    uint64_t salt;         /* a secret for hash tables whose keys clients choose */
} authority_desc;

typedef struct authority_counters {
    size_t committing_count;
    bool cannot_save;
} authority_counters;

authority *authority_create(const authority_desc *desc);

/* Commits what has been worked out, and gives the last outcomes. */
outcome_list authority_destroy(authority *self);

/* Copies the intent, whose sender has the role that its message needs. It gets exactly one outcome, unless the
 * authority stops first, or it is SERVER_RELOAD while the source is in use. The caller bounds how many it has without
 * one. */
void authority_submit(authority *self, const intent *asked);

typedef enum departure {
    DEPARTURE_BROKEN, /* the connection has gone, and the client may come back */
    DEPARTURE_FINAL,
    DEPARTURE_BARRED /* it may edit no more, so its edits that still wait are refused */
} departure;

void authority_note_departure(authority *self, const client_key *client, departure how);

/* Passes the time in, and gives the outcomes since the last call, which the caller frees. */
outcome_list authority_tick(authority *self, uint64_t now_ms, int64_t time_of_day_ms);

authority_counters authority_get_counters(authority *self);

/* As stroke_spool_read, from the brushwork of the latest exports. */
status authority_read_export(authority *self, bytes hash, uint64_t part, buffer *out, fault *why);
