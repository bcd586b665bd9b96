/* Paint is stored under its material's id, and there are few ids, so they pass from one material to another. This keeps
 * one material's paint from ever showing as another's. For the world's thread. */
#pragma once

#include "history/world.h"

/* One object's hold on an id, which lasts until the next object's. */
typedef struct material_id_span {
    uint32_t holder;
    uint64_t since, last_edit; /* the first and the last edit that gave it the id or took it away */
} material_id_span;

/* For each id, the oldest first. */
typedef struct material_id_history {
    struct {
        material_id_span *items;
        size_t count, capacity;
    } by_id[MATERIAL_MAX_ID + 1];
} material_id_history;

/* From the history and the objects. Free it also after a failure. */
status material_id_history_read(const world *live, material_id_history *out, fault *why);
void material_id_history_free(material_id_history *self);

/* The object that had the id at that edit, or had had it last. 0 if none is known. */
uint32_t material_id_history_holder(const material_id_history *self, uint8_t id, uint64_t edit);

/* The ids that a material or a stamp's library has. Returns the count. */
size_t material_ids_held_by(const object *holder, uint8_t out[LIBRARY_CELLS]);

/* The id for a new material, or 0 if there is none. It is not taken, and no brush layer has paint of it, not even a
 * deleted one. Of those, it is the one that has been out of use for longest, so that a redo finds its own id free. */
uint8_t material_ids_choose(world *live, const bool is_taken[MATERIAL_MAX_ID + 1]);
