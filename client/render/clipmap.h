/* The ground as a geometry clipmap (Losasso and Hoppe, 2004): one ring of square patches for each level, centred on the
 * eye. All patches are instances of one index buffer, and the vertex shader fetches their heights. */
#pragma once

#include "render/height_textures.h"
#include "render/materials.h"

typedef struct clipmap {
    GLuint program, vertex_array, indices, instances;
    struct patch_lists *visible;
} clipmap;

status clipmap_create(clipmap *self, fault *why);
void clipmap_destroy(clipmap *self);

void clipmap_draw(clipmap *self, const scene *seen, const height_textures *heights, const materials *surfaces,
                  render_counters *counters);
