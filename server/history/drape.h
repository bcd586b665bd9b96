/* Gives roads, rivers and lakes the heights that they lack, from the ground as it is now. That happens once, as part of
 * an edit: the heights go into their fields, and composition never looks for others. */
#pragma once

#include "history/edit_draft.h"
#include "history/world.h"

typedef struct drape_target {
    object *draped;       /* with the id that it has, or will have, in the world */
    const object *before; /* optional: as it was until this edit. Then only what has changed is draped again. */
} drape_target;

/* Starts as {0}. */
typedef struct drape_targets {
    drape_target *items;
    size_t count, capacity;
} drape_targets;

void drape_targets_free(drape_targets *self);

/* Whether such objects are ever draped. */
bool drape_takes_class(class_id kind);

static inline bool drape_takes(const object *described) {
    return drape_takes_class(described->kind);
}

/* Changes the targets' fields, and appends lines to `notes`. Roads that are draped together are fitted as one network,
 * and all meet those that the world has. Objects of other classes are passed over. */
status drape_objects(world *at, const drape_targets *targets, buffer *notes, fault *why);

/* The same for one object, and for a new object with all that it holds. */
status drape_object(world *at, object *draped, const object *before, buffer *notes, fault *why);
status drape_all_within(world *at, object *root, buffer *notes, fault *why);

/* Forgets the heights of a road or a river, or of all in a group, and drapes them afresh. Nothing is changed. */
status intent_drape(world *self, uint32_t object_id, edit_draft *out, fault *why);
