/* Finds boxes along a ray or within a box. A node is split only when a search first enters it, so the first search of a
 * million boxes costs a few passes over them, and parts that nobody nears are never sorted. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct tree_box {
    float low[3], high[3];
} tree_box;

typedef struct tree_leaf {
    tree_box box;
    uint32_t item;
} tree_leaf;

/* Starts as {0}. Push all the leaves before the first search. */
typedef struct box_tree {
    ARRAY_OF(tree_leaf) leaves;
    ARRAY_OF(struct tree_node) nodes;
} box_tree;

/* A box that moves from `centre` by up to `reach` times `way`. A ray has no size, and a still box has no way. */
typedef struct box_sweep {
    double centre[3], half_size[3], way[3];
    double reach;
} box_sweep;

/* Visits the item of each leaf that the sweep meets. `visit` may shorten its reach. */
void box_tree_search(box_tree *self, const box_sweep *sweep, void (*visit)(void *context, uint32_t item),
                     void *context);

void box_tree_free(box_tree *self);
