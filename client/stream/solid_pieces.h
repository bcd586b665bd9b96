/* Things as pieces to collide with: a shape, and where it stands. Pieces share their shapes, and a shape gets its
 * triangles only when something first comes into its box. */
#pragma once

#include "base/map.h"
#include "stream/solid_mesh.h"

typedef struct solid_shapes {
    terrane_client *client;
    map by_key;
} solid_shapes;

typedef struct solid_piece {
    terrane_id object;
    double place[3], scale[3], sine, cosine;
    double low[3], high[3]; /* in the world */
    struct solid_shape *shape;
} solid_piece;

/* Starts as {0} with the first three set. It keeps only the pieces that reach into its square. */
typedef struct solid_pieces {
    solid_shapes *shapes;
    double corner[2], side_m;
    ARRAY_OF(solid_piece) all;
    box_tree tree; /* from that corner */
} solid_pieces;

void solid_pieces_add_thing(solid_pieces *self, const terrane_thing *thing);
void solid_pieces_add_deck(solid_pieces *self, const terrane_ribbon *deck);

/* False, adding nothing, while the box of its model has not come. */
bool solid_pieces_add_stand(solid_pieces *self, const terrane_cell *cell, const terrane_stand *stand);

void solid_pieces_free(solid_pieces *self);

/* Asks for their models, and tells whether all have come. One that cannot be had counts as empty. */
bool solid_pieces_fetch(const solid_pieces *self);

/* As terrane_solids_find. Of several squares that have a piece, only one visits it. */
bool solid_pieces_find(solid_pieces *self, const double low[3], const double high[3],
                       void (*visit)(void *context, const terrane_triangle *found), void *context);

/* The ray's direction has length 1. Writes `hit` only for a hit. False if a model on its way has not come. */
bool solid_pieces_trace(solid_pieces *self, const terrane_ray *ray, terrane_thing_hit *hit);
