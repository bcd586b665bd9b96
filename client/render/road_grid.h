/* The roads around the eye at one scale, sorted into square cells, so that a pixel measures its distance to only a
 * few straight pieces. After Nehab and Hoppe, "Random-access rendering of general vector graphics", 2008. */
#pragma once

#include "base/memory.h"

#include <terrane.h>

/* shaders/roads.glsl repeats these. */
enum {
    ROAD_GRID_SIDE = 128,  /* cells */
    ROAD_GRID_REACH = 48,  /* it is read up to this many cells from the eye, and from half as many */
    ROAD_CELL_PIECES = 63, /* past that, the lowest roads are left out */
    ROAD_PIECE_TEXELS = 3
};

typedef struct road_texel {
    float numbers[4];
} road_texel;

/* Starts as {0}. First comes a number for each cell: 64 times its first piece, plus how many it has. Then come the
 * pieces, cell by cell and the highest first, in metres from the south-western corner. */
typedef struct road_grid {
    double x, y; /* of that corner */
    ARRAY_OF(road_texel) texels;
    size_t piece_count;
} road_grid;

/* Replaces its content. */
void road_grid_build(road_grid *self, const terrane_client *client, double x, double y, double cell_m);
