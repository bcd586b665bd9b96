/* One line of text in the corner of the window. */
#pragma once

#include "render/gpu.h"

typedef struct overlay {
    gpu *device;
    GLuint vertex_array;
} overlay;

overlay overlay_create(gpu *device);

/* The font has only printable ASCII, and shows any other byte as '?'. `scale` is the screen's pixels per point. */
void overlay_draw(overlay *self, const char *text, float scale, int width, int height);
