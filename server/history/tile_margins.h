/* A stamp ends at its outermost samples, so two georeferenced tiles whose cells touch lie a cell apart. The later one
 * gets a `margin` that reaches the other. It is a stored field, so that the tiles which version 1.0 stored stay as they
 * lay. A stamp that has the field keeps it as it is. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"

/* For a stamp that has just been given a file, inside `parent`; NULL stands for any place outside a StampGroup. */
void tile_margins_give(store *file, const mission *neighbours, const object *parent, object *stamp);

/* True to leave that pair apart. The side of `tile` counts as the numbers of `margin` do, and `side ^ 2` faces it. */
typedef bool trench_keeper(void *context, const object *tile, const object *neighbour, int side);

/* For a mission that has been read, and has its derived fields. */
void tile_margins_give_all(store *file, mission *objects, trench_keeper *keeps, void *context);

/* For an export: a tile that has no margin says so, where a reader would give it one. */
void tile_margins_spell_out(store *file, mission *objects);
