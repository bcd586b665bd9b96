/* Reading a world's source again: a merge of what has changed in the file with what has changed in the world. */
#pragma once

#include "history/baseline.h"
#include "history/intent.h"
#include "history/stroke_asset.h"

/* What a reader of the source hands over. Starts as {0}. */
typedef struct source_draft {
    const object *live_ground; /* optional; a copy of the world's Terrain, for a file that gives no map */
    map live_names;            /* of the world's objects, by text_hash */
    bool upgrades;             /* also takes the ground that version 1.0 read wrongly */

    baseline read;    /* with its defaults and derived fields, and its files in the store */
    baseline earlier; /* the reading before */
    buffer notes;     /* lines for whoever asked; they are in the log already */
} source_draft;

/* Reads what the world was made from afresh. Called on a thread of its own, once at a time. */
typedef struct source_reader {
    status (*read)(void *context, source_draft *out, fault *why); /* NULL for a world that is served alone */
    void *context;
} source_reader;

source_draft source_draft_begin(const snapshot *target);
void source_draft_free(source_draft *self);

/* Adds a line to the notes and to the log. The notes take only as many as fit in one answer. */
void source_draft_note(source_draft *self, const char *format, ...) PRINTF_LIKE(2);

/* Works out the one edit that applies the file's changes, which may have no effects, and the baseline to save with it.
 * Dropping a layer that holds strokes needs `force`. Nothing is changed. */
status intent_reload(world *self, source_draft *source, bool force, edit_draft *out, packed_baseline *next, fault *why);
