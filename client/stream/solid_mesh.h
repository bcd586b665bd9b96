/* The triangles that stand for a thing in collisions, in its own frame. They are a copy, so its model may go. */
#pragma once

#include "stream/box_tree.h"

#include <terrane.h>

typedef struct solid_triangle {
    float corners[3][3];
} solid_triangle;

/* Starts as {0}. */
typedef struct solid_mesh {
    ARRAY_OF(solid_triangle) triangles;
    box_tree tree;
} solid_mesh;

/* Its solid triangles and its trunk. One that has neither, such as a bush, gives its coarsest level. */
void solid_mesh_add_model(solid_mesh *self, const terrane_model *model);

/* The slab and the parapets that render/decks.c draws, from the ribbon's x and y. */
void solid_mesh_add_deck(solid_mesh *self, const terrane_ribbon *deck);

/* Four walls, a metre each way from the origin and a metre down from it. */
void solid_mesh_add_pier(solid_mesh *self);

/* The level unit vector along a deck at one of its points. */
void solid_mesh_deck_way(const terrane_ribbon *deck, size_t index, float way[2]);

/* The box around what a model or a deck adds. */
tree_box solid_mesh_model_box(const terrane_model *model);
tree_box solid_mesh_deck_box(const terrane_ribbon *deck);

/* How many times its way a ray goes to meet a triangle, from either side; INFINITY if it never does. */
double solid_triangle_meet(const solid_triangle *self, const double origin[3], const double way[3]);

void solid_mesh_free(solid_mesh *self);
