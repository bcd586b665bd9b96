/* Where tiles without a map lie, by the numbers in their names and by which of their edges fit. Not for other rooms. */
#pragma once

#include "formats/file_names.h"

typedef enum tile_edge { EDGE_WEST, EDGE_EAST, EDGE_NORTH, EDGE_SOUTH, EDGE_COUNT } tile_edge;

typedef struct numbered_tile {
    const char *path;
    name_parts name;
    float *edges;        /* EDGE_COUNT runs of samples, from the north or from the west */
    double inner_step;   /* the mean difference between its edges and the samples next to them */
    int64_t column, row; /* the result; rows count southwards */
} numbered_tile;

typedef struct tile_layout {
    numbered_tile *tiles;
    size_t count, edge_samples;
    double tolerance; /* how far two samples may differ, and be the same height */

    /* The result. */
    bool has_rows, is_guessed, is_transposed, counts_west, counts_north, repeats_edges;
} tile_layout;

/* Fails if the names give no places, or if they label no axes and the edges fit in no order. */
status tile_layout_solve(tile_layout *self, fault *why);
