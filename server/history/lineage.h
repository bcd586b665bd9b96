/* How a world came by the edits that it includes: the runs that it made itself, and those of other worlds that its
 * source brought. That tells which of its own edits any other version lacks. Any thread. */
#pragma once

#include "history/version.h"
#include "store/store.h"

/* The edits of a run after `from`, up to `to`. */
typedef struct run_span {
    uint64_t run, from, to;
    uint64_t edit; /* of this world, with which the span was complete here; 0 where the world was made with it */
    enum { SPAN_OWN, SPAN_BROUGHT, SPAN_BROUGHT_NOTHING } kind; /* the numbers are stored */
} run_span;

/* Starts as {0}. */
typedef struct lineage {
    run_span *items; /* by `edit` */
    size_t count, capacity;
    uint64_t last_stroke_reload; /* the last edit in which a reload changed brushwork, or 0 */
} lineage;

/* For each time that a world is opened, before its first edit. A world that cannot be written to has none to come. */
void lineage_begin_run(store *file, uint64_t last_edit);

/* Free it also after a failure. */
status lineage_load(store *file, uint64_t last_edit, lineage *out, fault *why);
void lineage_free(lineage *self);

/* Appends what reloads have brought, for the record named LINEAGE_RECORD. */
void lineage_write(const lineage *self, buffer *out);

/* Of the world as it is now. */
version lineage_version(const lineage *self);

/* Notes what the world includes once `edit` has brought in `brought`, or once that has proved to hold no news. */
void lineage_add(lineage *self, const version *brought, uint64_t edit, bool had_effects);

/* Whether `other` includes all that was brought from elsewhere. */
bool lineage_brought_is_within(const lineage *self, const version *other);

/* The world's edits that another version lacks: all after `fork`, except for the reloads in `shared`. */
typedef struct lineage_split {
    bool is_related; /* they have something in common */
    bool is_exact;   /* it has no edit of the world in part */
    uint64_t fork;
    map shared;
} lineage_split;

/* The caller frees `shared`. */
lineage_split lineage_compare(const lineage *self, const version *other);
