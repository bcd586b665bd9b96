/* The physics world as the renderer takes it: bodies as shapes, and the collider as lines. */
#pragma once

#include "base/memory.h"
#include "physics/physics_world.h"
#include "render/renderer.h"

/* Starts as {0}. */
typedef struct play_geometry {
    ARRAY_OF(render_shape) shapes;
    ARRAY_OF(render_line) lines;
    uint64_t lines_revision;
    vector lines_centre;
} play_geometry;

void play_geometry_free(play_geometry *self);

/* Fills in the frame's shapes and lines, which last until the next call. The frame has its eye. */
void play_geometry_show(play_geometry *self, const physics_world *play, frame_desc *frame);
