/* The one way into the world: every edit gets the next number, is made durable, and only then counts as settled.
 *
 * An edit is applied in memory at once, so that the next one can build on it. Commits are grouped, and run on their own
 * thread. If one fails, all edits that are not durable are taken back, newest first, and settle as refused.
 * Should that need a disk that cannot be read, they wait until it can, and new edits are refused meanwhile. */
#pragma once

#include "base/waker.h"
#include "store/edit_log.h"
#include "world/world.h"

typedef struct journal journal;

typedef struct journal_desc {
    world *target;
    bool threaded; /* otherwise commits run inside journal_tick */
    waker *wake;   /* optional; rung when journal_tick has something to settle */

    /* Called from journal_tick, in order. A refused edit has news too: those of its being taken back. */
    void (*settled)(void *context, uint64_t asker, const log_entry *entry, const world_news *news,
                    const fault *refusal);

    /* Optional. Called by journal_submit once it knows which ground the edit changes; a failure refuses the edit. The
     * entry has no number or place yet. It may not use the world, which is half changed meanwhile. */
    status (*permits)(void *context, uint64_t asker, const log_entry *entry, const world_news *news, fault *why);

    /* Optional. Called from journal_tick after a checkpoint, which may have left work for asset_store_release. */
    void (*has_trimmed)(void *context);
    void *context;
} journal_desc;

journal *journal_create(const journal_desc *desc);

/* Settles what is pending and writes a last checkpoint. */
void journal_destroy(journal *self);

/* Copies the entry and numbers it. `asker` comes back when it settles. A failure changes nothing.
 * A world at its size limit takes only deletions, rollbacks and changes of historyMegabytes. */
status journal_submit(journal *self, uint64_t asker, const log_entry *entry, fault *why);

/* For an edit that may have been sent before. STATUS_NOT_FOUND if not. Otherwise `*number` is its number, or 0 while it
 * is pending, in which case `asker` takes the place of the earlier one. */
status journal_recall(journal *self, uint64_t asker, const edit_origin *origin, uint64_t *number, fault *why);

/* Also logs damage that any thread has met. */
void journal_tick(journal *self);

/* From a commit that failed until one succeeds. */
bool journal_is_failing(const journal *self);

/* While paused, no new checkpoint starts, so the stored brush pages that are not unsaved now stay as they are. */
void journal_pause_checkpoints(journal *self, bool is_paused);

/* Edits that the world shows, but that have not settled. */
size_t journal_pending_count(const journal *self);
void journal_walk_pending_parts(const journal *self, page_key key, void (*visit)(void *context, rect part),
                                void *context);

/* True if one of them is that person's, or takes others back. */
bool journal_pending_concerns(const journal *self, const uint8_t author[32]);

/* Appends the effects of each, the oldest first, each as a blob. */
void journal_append_pending(const journal *self, buffer *out);
