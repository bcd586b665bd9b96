/* The objects of a mission that shape the ground, in order and ready to compose. A stack never changes: an edit makes
 * a new one, and plans keep the layers of the old. It is a shared block, for any thread. */
#pragma once

#include "compose/brushwork.h"
#include "compose/composer.h"

#define EVERYWHERE ((area){-1e9, -1e9, 1e9, 1e9})

typedef struct layer_stack layer_stack;

typedef struct area_list {
    area *items;
    size_t count, capacity;
} area_list;

/* With a `previous` stack, only the objects whose ids are in `touched`, and what they hold, are read again. */
status layer_stack_build(const mission *objects, block_cache *blocks, const layer_stack *previous, const map *touched,
                         layer_stack **out, fault *why);

/* Appends the ground that the object, with all it holds, has a part in. */
void layer_stack_cover(const layer_stack *self, const brushwork *strokes, const object *root, area_list *ground);

/* Appends the ground that differs from the previous stack's although its own objects do not: the base has moved, a name
 * means another material, or a Torque block has another rank. */
void layer_stack_cover_side_effects(const layer_stack *self, const layer_stack *previous, area_list *ground);

/* True if strokes on the heights can change materials and colours. */
bool layer_stack_surface_follows_brushwork(const layer_stack *self);

/* Whether a stamp brings the material, and whether a stamp or paint may lay it on that ground. */
bool layer_stack_stamp_lays(const stamp *laid, uint8_t material_id);
bool layer_stack_lays_material(const layer_stack *self, const brushwork *strokes, uint8_t material_id, area ground);

/* Places count from the bottom, as in a plan. */
int32_t layer_stack_place_of(const layer_stack *self, const layer *held);
bool layer_stack_has_stamp_above(const layer_stack *self, int32_t place);

/* The brush layer with this id, or the top one for 0. All three return NULL if there is none. */
const layer *layer_stack_find_brush(const layer_stack *self, uint32_t id);
const stamp *layer_stack_find_stamp(const layer_stack *self, uint32_t id);
const stamp *layer_stack_largest_stamp(const layer_stack *self);

/* Brushwork that cannot be read is left out; the store notes that. */
page_plan layer_stack_plan(const layer_stack *self, const brushwork *strokes, page_key key);
