/* The objects of a mission that shape the ground, in order and ready to compose. A stack never changes: an edit makes
 * a new one, which shares all layers that the edit leaves alone. It is a shared block, for any thread. */
#pragma once

#include "compose/composer.h"

typedef struct layer_stack layer_stack;

/* The objects that an edit has touched, by id. What they hold counts as touched too. */
typedef struct stack_change {
    const layer_stack *previous;
    const map *left; /* in the tree before; NULL if a layer has changed that is in neither map */
    const map *reached;
} stack_change;

/* `change` may be NULL. One that touches only stamps and their groups takes time for those alone. */
status layer_stack_build(const mission *objects, block_cache *blocks, const stack_change *change, layer_stack **out,
                         fault *why);

/* The stack keeps them. A build from a `change` leaves them as they were. */
spline_set *layer_stack_splines(const layer_stack *self);

/* Replaces `*self` by a stack with the same layers, and takes over the reference to `splines`. */
void layer_stack_replace_splines(layer_stack **self, spline_set *splines);

/* The ids that material_table_read would find in the stack's objects, without a walk over them. */
void layer_stack_read_materials(const layer_stack *self, const mission *objects, material_table *out);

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

/* The brush layer with this id, or the top one for 0. All four return NULL if there is none. */
const layer *layer_stack_find_brush(const layer_stack *self, uint32_t id);
const stamp *layer_stack_find_stamp(const layer_stack *self, uint32_t id);
const lake_shape *layer_stack_find_lake(const layer_stack *self, uint32_t id); /* that is not hidden */
const stamp *layer_stack_largest_stamp(const layer_stack *self);

/* 0, -1 or -2, by the world's spacing. */
int32_t layer_stack_finest_level(const layer_stack *self);

/* How far from a change of the layers the pages of a level may change. */
double layer_stack_reach_m(const layer_stack *self, int32_t level);

int32_t layer_stack_step_mm(const layer_stack *self, int32_t level);

/* May wait for the disk. Brushwork that cannot be read is left out; the store notes that. */
page_plan layer_stack_plan(layer_stack *self, const brushwork *strokes, page_key key);
