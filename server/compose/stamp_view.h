/* A stamp's axes and rasters as one page sees them. */
#pragma once

#include "compose/stamp.h"

#include <math.h>

enum { MIDDLE = PAGE_SIDE / 2 }; /* the column and row that a page's samples are counted from */

/* The stamp's own metres. */
typedef struct stamp_axes {
    precise_plane x, y;
} stamp_axes;

stamp_axes stamp_view_axes(const stamp *seen, page_key key);

static inline precise_plane measured_from(precise_plane along, double origin, double factor) {
    return (precise_plane){(along.at - origin) * factor, along.per_i * factor, along.per_j * factor};
}

static inline plane narrowed(precise_plane along) {
    return (plane){(float)along.at, (float)along.per_i, (float)along.per_j};
}

/* Starts as {0}. Free `samples`. */
typedef struct window_memory {
    float *samples;
    size_t capacity;
} window_memory;

#define REPEAT_EDGE NAN

/* Reads what `part` needs of one of the stamp's rasters, at the level that suits the page. Where that does not span the
 * stamp, samples beyond it are `outside`. The view lasts until `memory` is used again. */
raster_view stamp_view_raster(const stamp *seen, const stamp_axes *axes, const raster *source, float outside, rect part,
                              raster_reader *reader, window_memory *memory);
