/* Counts the straight edges of roads and rivers that reach each square of the world. A page's cost grows with those. */
#pragma once

#include "base/trie.h"
#include "compose/spline_set.h"

/* Starts as {0}. To copy it, retain `loads`; to free it, release that. */
typedef struct spline_crowding {
    trie *loads;
    size_t crowded_count;        /* of squares that are past the limit */
    double crowded_x, crowded_y; /* where the last of them passed it */
} spline_crowding;

void spline_crowding_count(spline_crowding *self, const spline_piece *piece, bool is_added);

/* Fails while a square is past the limit, and blames that object. */
status spline_crowding_check(const spline_crowding *self, const object *blamed, fault *why);
