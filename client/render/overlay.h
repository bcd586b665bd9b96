/* One line of text in the corner of the window. */
#pragma once

#include "render/program.h"

typedef struct overlay {
    program inking;
    GLuint vertex_array, vertices;
} overlay;

status overlay_create(overlay *self, fault *why);
void overlay_destroy(overlay *self);

/* The font has only printable ASCII, and shows any other byte as '?'. `scale` is the screen's pixels per point. */
void overlay_draw(overlay *self, const char *text, float scale, int width, int height);
