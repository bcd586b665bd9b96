/* A picture as the shape of a brush. */
#pragma once

#include "terrain/brush.h"

typedef struct brush_shape {
    uint8_t levels[BRUSH_SHAPE_MAX_SIDE * BRUSH_SHAPE_MAX_SIDE]; /* the top row first */
    int side;
} brush_shape;

/* Takes any file that a stamp takes, and scales it down to fit. White acts fully; black and transparent do not act. */
status brush_shape_read(const char *path, brush_shape *out, fault *why);
