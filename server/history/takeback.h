/* What the files behind intent_undo, intent_redo and intent_rollback share. Not for other rooms.
 *
 * The effects to take back are met from the newest to the oldest. Each is reversed on a copy of what it touches, so
 * that the next one finds things as they were just after it, unless someone else has been there since. */
#pragma once

#include "history/derivation.h"
#include "history/effect.h"
#include "history/intent.h"
#include "history/material_ids.h"

/* What other people have done after some edit, and have not taken back. */
typedef struct later_work {
    uint64_t from_edit; /* the oldest that it includes; 0 until it is first needed */
    map brushed_layers, changed_objects, made_objects, removed_objects; /* by id */
    bool painted[MATERIAL_MAX_ID + 1];
} later_work;

typedef struct takeback {
    world *real;
    edit_draft *out;
    fault *why;
    uint64_t edit;       /* that is being taken back */
    uint64_t old_states; /* an edit with a lower number was made by version 1.0 */

    map layers;             /* by id: each a map of its pages, by page_key_id */
    list open_planes;       /* of those pages; the one that was used longest ago comes first */
    plane_set taken_planes; /* of any layer */
    size_t kept_samples;

    mission *next;   /* a copy of the objects */
    map there_again; /* by id: objects that later work has brought back, and that so must stay */
    material_id_history *id_history;
    later_work others;

    buffer switches; /* effects that come last, so that changes of one object stay together */
    map noted;       /* lines that the notes have already */
} takeback;

/* Adds a line to the notes, once. */
void takeback_note(takeback *self, const char *format, ...) PRINTF_LIKE(2);

/* Each fills its member the first time. */
void takeback_open_objects(takeback *self);
status takeback_read_id_history(takeback *self);

/* One edit's strokes on one rectangle, in one group of planes of one level. Heights are always taken back, exactly.
 * Uses the group up. */
status takeback_strokes(takeback *self, effect *group, size_t count);
status takeback_write_strokes(takeback *self);
void takeback_free_strokes(takeback *self);

/* Changes that follow each other in one edit, on one object: of its fields, or its removal and insertion. */
status takeback_changes(takeback *self, const effect *group, size_t count);

/* Brings `others` up to the edit that is being taken back. */
status takeback_read_later_work(takeback *self);

/* Whether others have built with the object, or with any that it holds, since the edit that is being taken back. */
status takeback_find_use(takeback *self, const object *root, bool *is_used);

/* Whether they have made or changed an object that names the material. */
status takeback_find_naming(takeback *self, const object *material, bool *is_named);
void takeback_free_uses(takeback *self);
