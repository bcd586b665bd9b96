/* One edit on its way from an intent to the log, and the work on it, which any thread may do. Not for other rooms. */
#pragma once

#include "authority/intent.h"
#include "base/workers.h"
#include "history/reload.h"
#include "history/stroke_spool.h"

typedef enum edit_state { EDIT_QUEUED, EDIT_WORKING, EDIT_COMMITTING, EDIT_CONFIRMED } edit_state;

/* What a thread is to do with it next. */
typedef enum edit_task {
    TASK_PREPARE,  /* slow work that is done once, whatever the world becomes: baking, reading the source, exporting */
    TASK_WORK_OUT, /* from `reached`, the effects and the snapshot after them */
    TASK_CATCH_UP  /* apply the edits that it has `missed` meanwhile */
} edit_task;

/* One try at working it out. */
typedef struct attempt {
    edit_draft draft;
    world_news news;
    footprint read;
    uint64_t base_edit; /* the last of other people's that `reached` includes */
    uint64_t cost;      /* of applying it, in samples */
    int catch_up_count;
} attempt;

typedef struct edit {
    job base;
    list_node of_client, of_state, of_lockers;
    intent asked;
    buffer asked_storage;
    edit_state state;
    edit_task task;
    bool is_begun, is_withdrawn;

    snapshot reached;
    attempt tried;
    footprint written; /* by the last attempt */
    struct {
        bytes *items; /* effects, borrowed from confirmed edits */
        size_t count, capacity;
    } missed;
    status result;
    fault why;

    footprint lock;         /* that younger edits may not write while it is worked out */
    uint64_t started_after; /* the last edit of the snapshot that a worker was given */
    uint64_t number;        /* once it is being committed */

    source_reader reader; /* a reload's */
    source_draft source;
    packed_baseline baseline;
    stroke_spool *spool; /* an export's */
    buffer exported;
} edit;

edit *edit_create(const intent *asked, source_reader reader);
void edit_destroy(edit *self);

/* False if it takes only a few milliseconds to work out. */
bool edit_is_slow(const edit *self, const snapshot *now);

/* Reloads and exports, of which one runs at a time. */
bool edit_uses_source(const edit *self);

/* Does its task, and sets its result. `cursor` lends its tools. */
void edit_run(edit *self, world *cursor);

/* True if the task has gone well, and leaves nothing to commit. */
bool edit_needs_no_commit(const edit *self);

/* Before it is worked out again. Keeps `written`. */
void edit_forget_attempt(edit *self);
