/* A pin and a label for each spawn point, and for each of a game's own objects that has a `position`. */
#pragma once

#include "editor/workbench.h"

typedef struct marker {
    terrane_id object;
    vector place;
    bool has_height;
    double distance; /* from the eye, when it was last laid out */
    ui_point head;
} marker;

/* Starts as {0}. */
typedef struct markers {
    uint64_t revision;
    ARRAY_OF(marker) all, shown;
} markers;

void markers_free(markers *self);

/* True for the objects that get one. */
bool markers_show(const workbench *bench, terrane_id id);

void markers_draw(markers *self, const workbench *bench);

/* The object whose pin was last drawn under the mouse, or 0. */
terrane_id markers_pick(const markers *self, const workbench *bench);
