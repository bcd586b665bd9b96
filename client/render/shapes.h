/* Rigid bodies and lines, over the ground. */
#pragma once

#include "render/relief.h"
#include "render/shadow_map.h"

typedef struct shapes {
    GLuint solid_array, wire_array;
} shapes;

void shapes_create(shapes *self, gpu *device);

/* Each needs at least one. */
void shapes_draw_solids(shapes *self, const frame_desc *frame, const scene *seen, const relief *light,
                        const shadow_map *shadows);
void shapes_draw_lines(shapes *self, const frame_desc *frame, const scene *seen);
