/* The one way into the world: every edit gets the next number, is made durable, and only then counts as committed.
 *
 * The world moves on at once, so that the next edit can build on the last. Commits are grouped, and run on their own
 * thread. If one fails, the world goes back to the committed snapshot, and all edits since are refused. */
#pragma once

#include "base/waker.h"
#include "history/world.h"
#include "store/edit_log.h"

typedef struct journal journal;

typedef struct journal_desc {
    world *target; /* the one that was opened */
    bool threaded; /* otherwise commits run inside journal_tick */
    waker *wake;   /* optional; rung when journal_tick has something to settle */

    /* Called from journal_tick for each edit, the oldest first. `refusal` is NULL if it was committed. */
    void (*settled)(void *context, const fault *refusal);

    /* Optional. Called from journal_tick after a checkpoint, which may have left work for asset_store_release. */
    void (*has_trimmed)(void *context);
    void *context;
} journal_desc;

journal *journal_create(const journal_desc *desc);

/* Settles what is pending and writes a last checkpoint. */
void journal_destroy(journal *self);

/* Takes an edit that leads from the world's snapshot to `after`, and moves the world there. What the entry points to,
 * and the assets of the news, must last until it settles. A failure changes nothing. A world at its size limit takes
 * only deletions, rollbacks and changes of historyMegabytes. */
status journal_append(journal *self, const log_entry *entry, const snapshot *after, const world_news *news, fault *why);

/* Also logs damage that any thread has met. */
void journal_tick(journal *self);

/* Has all edits that have settled, and may have more of the same commit. */
const snapshot *journal_committed(const journal *self);

/* From a commit that failed until one succeeds. */
bool journal_is_failing(const journal *self);

/* Edits that the world shows, but that have not settled. */
size_t journal_pending_count(const journal *self);

/* False while edits arrive faster than they can be saved. */
bool journal_has_room(const journal *self);
