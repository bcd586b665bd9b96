/* What the files behind intent_undo, intent_redo and intent_rollback share. Not for other rooms.
 *
 * The effects to take back are met from the newest to the oldest. Each is reversed on a copy of what it touches, so
 * that the next one finds things as they were just after it, unless someone else has been there since. */
#pragma once

#include "world/derivation.h"
#include "world/effect.h"
#include "world/intent.h"
#include "world/stroke_asset.h"

typedef struct takeback {
    world *real;
    edit_draft *out;
    fault *why;

    map pages; /* by layer and place */
    size_t plane_pages, kept_samples;

    mission *next; /* a copy of the objects, made when first needed */

    unsaved_strokes unsaved;
    map noted; /* lines that the notes have already */
} takeback;

/* Adds a line to the notes, once. */
void takeback_note(takeback *self, const char *format, ...) PRINTF_LIKE(2);

/* One edit's strokes on one rectangle, in one group of planes. Heights are always taken back, exactly. */
status takeback_strokes(takeback *self, const effect *group, size_t count);
void takeback_write_strokes(takeback *self);
void takeback_free_strokes(takeback *self);

/* Changes that follow each other in one edit, on one object if they are of fields. */
status takeback_changes(takeback *self, const effect *group, size_t count);
status takeback_finish_objects(takeback *self);
void takeback_free_objects(takeback *self);
