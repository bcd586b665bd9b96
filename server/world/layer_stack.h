/* The objects of a mission that shape the ground, in order and ready to compose. One thread. */
#pragma once

#include "world/brushwork.h"
#include "world/composer.h"

#define EVERYWHERE ((area){-1e9, -1e9, 1e9, 1e9})

typedef struct layer {
    uint32_t id; /* of its object */
    bool is_stamp;
    stamp stamp;
    double brush_opacity;
} layer;

/* Starts as {0}. */
typedef struct layer_stack {
    int32_t base_mm, precision_mm;
    struct {
        layer *items; /* from the bottom up */
        size_t count, capacity;
    } layers;
} layer_stack;

typedef struct area_list {
    area *items;
    size_t count, capacity;
} area_list;

status layer_stack_build(layer_stack *self, const mission *objects, block_cache *blocks, fault *why);
void layer_stack_free(layer_stack *self);

/* Follows a change to one object's fields, and appends the ground that may have changed with it. */
status layer_stack_update(layer_stack *self, const object *changed, block_cache *blocks, area_list *ground, fault *why);

/* The brush layer with this id, or the top one for 0. NULL if there is none. */
const layer *layer_stack_find_brush(const layer_stack *self, uint32_t id);

/* Brushwork that cannot be read is logged and left out. */
page_plan layer_stack_plan(const layer_stack *self, brushwork *strokes, page_key key);
