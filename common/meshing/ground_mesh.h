/* The triangles that an error map asks for. */
#pragma once

#include "meshing/error_map.h"
#include "terrain/height_page.h"

/* Starts as {0}, and may be built over and over. */
typedef struct ground_mesh {
    float (*vertices)[3];     /* east and north of the square's corner, and the height */
    uint32_t (*triangles)[3]; /* anticlockwise, seen from above */
    size_t vertex_count, triangle_count;
    size_t vertex_capacity, triangle_capacity;
} ground_mesh;

/* Meshes squares of one size. One mesher per thread. */
typedef struct ground_mesher ground_mesher;

/* `side` is PAGE_SIDE times a power of two. */
ground_mesher *ground_mesher_create(int32_t side);
void ground_mesher_destroy(ground_mesher *self);

/* Takes in the square's pages and the ring of pages around them, row by row from the south-west. Returns a hash of all
 * that the mesh will depend on. */
uint64_t ground_mesher_load(ground_mesher *self, const height_page *const *pages);

/* Meshes what was loaded. No point of the mesh is further than `max_error_m` above or below the pages' triangles, and
 * it covers exactly the cells that are not holes. Meshes of one error have the same vertices along a common border. */
void ground_mesher_build(ground_mesher *self, double max_error_m, ground_mesh *out);

/* Takes no more room than it needs. */
ground_mesh ground_mesh_copy(const ground_mesh *self);

/* The mesher counts east and north in samples. This makes them metres. */
void ground_mesh_scale(ground_mesh *self, double spacing_m);

bool ground_mesh_equals(const ground_mesh *a, const ground_mesh *b);
void ground_mesh_free(ground_mesh *self);
