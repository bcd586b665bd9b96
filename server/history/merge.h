/* What the files behind intent_reload share. Not for other rooms. */
#pragma once

#include "history/derivation.h"
#include "history/past_edits.h"
#include "history/reload.h"
#include "history/stroke_asset.h"

/* Where the brushwork that the file and the world have in common is to be found. */
typedef enum stroke_base {
    STROKES_IN_WORLD,    /* the world has had all that the file has */
    STROKES_IN_BASELINE, /* in `stroked` */
    STROKES_IN_HISTORY,  /* the world's, less the edits that `split` names */
    STROKES_UNKNOWN      /* `stroked` has some of it */
} stroke_base;

/* The latest state that both the file and the world descend from. Starts as {0}. */
typedef struct merge_base {
    const mission *objects;
    bool is_last_reading;
    stroke_base strokes;
    const mission *stroked; /* a baseline whose strokes are stored, or NULL for no strokes */
    mission *owned;

    version of_file;
    lineage of_world;
    lineage_split split;
    bool world_includes_file;
} merge_base;

/* Three versions of each object meet here: as it was in the base, as it is in the file, and as it is in the world. */
typedef struct merge {
    world *real;
    mission *next; /* a copy of the world's objects, which changes as the effects are written */
    source_draft *source;
    merge_base base;
    dropped_objects dropped;
    map earlier, live; /* by the id in the file: the object in the base or in `dropped`, and the one in `next` */
    deriver defaults;
    size_t brush_pages;
    bool force;
    edit_draft *out;
    fault *why;
} merge;

/* merge_base.c. Free it also after a failure. */
status merge_find_base(merge *self);
void merge_base_free(merge_base *self);

/* merge_identity.c. Fills `earlier` and `live`, and gives the objects that the file has renamed their new names. */
status merge_identify(merge *self);

/* Whether it is the brush layer that a mission gets without asking. */
bool merge_is_implied_layer(const object *read);

/* merge_return.c. The entry of an object that the file has again, or NULL. */
const dropped_object *merge_find_returning(const merge *self, const object *read);

/* Gives the place that it had in the world, if the file has it where it had. Otherwise leaves both alone. */
void merge_place_returning(const merge *self, const dropped_object *entry, const object *read, object **parent,
                           object **before);

/* Once the merge is whole, brings `dropped` up to date. Then `earlier` is of no more use. */
void merge_note_dropped(merge *self);

/* merge_fields.c. `earlier` may be NULL. Where both sides have changed a field, the file wins. */
status merge_fields(merge *self, const object *earlier, const object *read, object *live);

/* True if the two are given other fields, apart from those that act only while a mission is read. */
bool merge_fields_differ(const object *earlier, const object *read);

/* Likewise for an object of the world, whose draped heights are no difference. */
bool merge_fields_were_edited(const object *earlier, const object *live);

/* For an object that has just been copied from the file: derives its fields for this world. */
status merge_adapt(merge *self, object *live);

/* Gives an object without fields those that it had when it was dropped, with the file's changes since. Writes no
 * effects. */
status merge_revive(merge *self, const dropped_object *entry, const object *read, object *fresh);

/* True if `live` has the points of `read`, which may be NULL, and the heights that those lack. */
bool merge_is_draping_of(const object *read, const object *live);

/* merge_drape.c. Once all else is merged, drapes the objects that are new or have changed, on the merged ground. */
status merge_drape(merge *self);

/* merge_strokes.c. Once the materials are merged, adds to the layer what the file has changed in its strokes. */
status merge_strokes(merge *self, object *read, object *live);

/* Whether there may be such changes for a layer that the world has deleted. */
bool merge_strokes_differ(merge *self, const object *earlier, const object *read);
