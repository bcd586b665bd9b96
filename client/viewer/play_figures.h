/* The playground as the renderer takes it: bodies as shapes, and the collider as lines. */
#pragma once

#include "base/memory.h"
#include "physics/playground.h"
#include "render/renderer.h"

/* Starts as {0}. */
typedef struct play_figures {
    ARRAY_OF(render_shape) shapes;
    ARRAY_OF(render_line) lines;
    uint64_t lines_revision;
    vector lines_centre;
} play_figures;

void play_figures_free(play_figures *self);

/* Fills in the frame's shapes and lines, which last until the next call. The frame has its eye. */
void play_figures_show(play_figures *self, const playground *play, frame_desc *frame);
