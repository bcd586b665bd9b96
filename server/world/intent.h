/* Checks what someone asks for against the world as it is, and works out the effects. Nothing is changed. */
#pragma once

#include "terrain/brush.h"
#include "world/world.h"

/* Starts as {0}. */
typedef struct edit_draft {
    buffer effects;
    buffer claims; /* the hashes of the assets that they bring in */
    bool only_brushwork, needs_admin;
    bool needs_baking; /* then bake `bake_seed` first, and ask again */
    uint32_t bake_seed;
} edit_draft;

void edit_draft_free(edit_draft *self);

/* A `layer_id` of 0 means the top brush layer. */
status intent_brush(world *self, uint32_t layer_id, const brush_dab *dab, edit_draft *out, fault *why);

/* `fields` holds a key and a field state for each, and may be hostile. For `new`, the object's name comes first. */
status intent_set(world *self, uint32_t object_id, bytes fields, edit_draft *out, fault *why);
status intent_new(world *self, const char *class_name, bytes name_and_fields, edit_draft *out, fault *why);

/* The numbers travel on the wire. */
typedef enum relation { RELATION_BEFORE, RELATION_AFTER, RELATION_INTO } relation;

status intent_delete(world *self, uint32_t object_id, edit_draft *out, fault *why);
status intent_move(world *self, uint32_t object_id, relation where, uint32_t other_id, edit_draft *out, fault *why);
