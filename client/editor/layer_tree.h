/* The layer stack as a tree, the top layer first; or, on its other tab, the rest of the world's objects. */
#pragma once

#include "base/map.h"
#include "editor/workbench.h"

typedef struct tree_row {
    terrane_id id;
    int depth;
    bool is_group;
} tree_row;

/* Starts as {0}. */
typedef struct layer_tree {
    bool shows_world, rows_are_current;
    uint64_t revision;
    terrane_id revealed;
    map folded;
    ARRAY_OF(tree_row) rows;
    workbench *bench;
} layer_tree;

void layer_tree_free(layer_tree *self);
void layer_tree_show(layer_tree *self, workbench *bench, ui_box place);

/* Both act on the selected object, if there is one. */
void layer_tree_duplicate(workbench *bench);
void layer_tree_delete(workbench *bench);
