/* The ground as a geometry clipmap (Losasso and Hoppe, 2004): one ring of square patches for each level, centred on the
 * eye. All patches are instances of one index buffer, and the vertex shader fetches their heights. */
#pragma once

#include "render/rings.h"

typedef struct clipmap {
    GLuint vertex_array;
    patch_lists visible;
} clipmap;

void clipmap_create(clipmap *self, gpu *device);

/* Writes depth; and colour only for a view that needs the marks of shaders/clipmap.frag. */
void clipmap_draw(clipmap *self, const scene *seen, const page_texture *heights);
