/* The map around the eye, from the pages that have streamed, with people on it. A click travels. */
#pragma once

#include "editor/workbench.h"

/* Starts as {0}. */
typedef struct minimap {
    uint32_t texture;
    double x, y, span, painted_s; /* of the picture */
    uint64_t revision;
    bool hides_tiles;
} minimap;

void minimap_free(minimap *self);
void minimap_show(minimap *self, workbench *bench);
