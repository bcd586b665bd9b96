/* Joins the meshes of patches into one mesh of a rectangle. Triangles are cut at its edges, so the surface stays the
 * same, and rectangles that touch have the same vertices there. */
#pragma once

#include "meshing/ground_mesh.h"

typedef struct mesh_quilt {
    double spacing_m;
    int32_t west, south, width, height; /* samples */
    ground_mesh joined;                 /* in metres from the south-west corner */

    int32_t band_south; /* of the row of patches being added */
    uint32_t *numbers;  /* of the vertex at each of its samples, plus one */
} mesh_quilt;

/* `ground` ends on samples, and is not empty. */
mesh_quilt mesh_quilt_begin(area ground, double spacing_m);
void mesh_quilt_free(mesh_quilt *self);

/* Rows of patches must come from south to north. The arrays are as in a ground_mesh, in metres. */
void mesh_quilt_add(mesh_quilt *self, int32_t patch_x, int32_t patch_y, const float *vertices, const uint32_t *indices,
                    size_t triangle_count);
