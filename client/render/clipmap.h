/* The ground's triangles. Heights lie in a clipmap (Losasso and Hoppe, 2004), and each level is drawn only where the
 * picture needs it: see refinement.h. All patches are instances of one grid, and the vertex shader fetches their
 * heights. */
#pragma once

#include "render/patch_lists.h"
#include "render/relief.h"

typedef struct clipmap {
    const relief *light;
    const page_texture *heights;
    page_texture holes;
    patch_shapes shapes;
    refinement detail;
    patch_lists visible;
    GLuint grids[PATCH_SIZES], no_vertices;
} clipmap;

/* Follows the heights that `light` follows. */
void clipmap_create(clipmap *self, gpu *device, const relief *light);
void clipmap_destroy(clipmap *self);

/* Call after each update of the heights. Changes what page_texture_update does. */
void clipmap_update(clipmap *self, const scene *seen);

/* Writes depth; and colour only for a view that needs the marks of shaders/clipmap.frag. */
void clipmap_draw(clipmap *self, const scene *seen);

/* Once the ground is shaded, darkens each pixel that looks into it through a hole, and gives that a depth some way
 * inside. What is drawn later shows in front of that. False if no pixel can have changed. Changes the vertex array. */
bool clipmap_darken_holes(const clipmap *self, const scene *seen);
