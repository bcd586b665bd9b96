/* What the world had made of the objects that its source no longer has, in case they come back. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"

/* Ids; 0 for the top of the tree, and for the first place. */
typedef struct former_place {
    uint32_t parent, after;
} former_place;

/* Both objects have the id that it had in the world, and no children. */
typedef struct dropped_object {
    const object *earlier; /* as the source last had it; NULL once the entry has been forgotten */
    const object *live;    /* as the world had it */
    former_place in_source, in_world;
    buffer children; /* the merge's notes on those that it had in the world */
} dropped_object;

/* Starts as {0}. */
typedef struct dropped_objects {
    dropped_object **items; /* the oldest first */
    size_t count, capacity;
    map by_id;
    mission *earlier, *live;
} dropped_objects;

/* Free it also after a failure. */
status dropped_objects_load(store *file, dropped_objects *out, fault *why);
void dropped_objects_free(dropped_objects *self);

/* Appends the record named DROPPED_RECORD, and the hashes of the assets that the source could not bring again. */
void dropped_objects_write(const dropped_objects *self, buffer *out, buffer *assets);

/* Copies both, in the place of any entry with their id. The oldest entries make room. */
dropped_object *dropped_objects_add(dropped_objects *self, const object *earlier, const object *live);

/* NULL if there is none. */
dropped_object *dropped_objects_get(const dropped_objects *self, uint32_t id);
void dropped_objects_forget(dropped_objects *self, uint32_t id);
