/* What the files behind intent_reload share. Not for other rooms. */
#pragma once

#include "world/derivation.h"
#include "world/reload.h"

/* Three versions of each object meet here: as it was in the baseline, as it is in the file, and as it is in the world.
 */
typedef struct merge {
    world *real;
    mission *next; /* a copy of the world's objects, which changes as the effects are written */
    source_draft *source;
    map earlier, live; /* by the id in the file: the baseline's object, and the one in `next` */
    deriver defaults;
    size_t brush_pages;
    edit_draft *out;
    fault *why;
} merge;

/* `earlier` may be NULL. Where both sides have changed a field, the file wins. */
status merge_fields(merge *self, const object *earlier, const object *read, object *live);

/* True if the file gives the object other fields than the baseline does. */
bool merge_fields_differ(const object *earlier, const object *read);

/* For an object that has just been copied from the file: derives its fields for this world. */
status merge_adapt(merge *self, object *live);

/* Adds the difference between the baseline's strokes and the file's to the layer. Either may be NULL. */
status merge_strokes(merge *self, const asset_hash *earlier, const asset_hash *read, uint32_t layer_id);
