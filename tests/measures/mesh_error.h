/* How far a mesh is from a grid of heights, for tests and benchmarks. It shares no code with the mesher, and takes any
 * triangles. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sample (x, y) has the index y * (width + 1) + x, as does the cell north-east of it. */
typedef struct true_ground {
    int width, height; /* in cells */
    const double *heights;
    const bool *holes; /* may be NULL */
} true_ground;

typedef struct mesh_error {
    double worst;
    size_t miscovered;  /* places inside cells where there is not exactly one triangle, or in a hole none */
    double open_length; /* of the edges that no triangle shares in the opposite direction */
} mesh_error;

/* Vertices are x, y and z, counted from the grid's corner. With `per_metre` 1 it looks at the samples alone, and with 4
 * also between them, where cells split from south-west to north-east, and at open edges. Clockwise triangles count as
 * missing. */
mesh_error mesh_error_measure(const true_ground *ground, const float *vertices, const uint32_t *indices,
                              size_t triangle_count, int per_metre);
