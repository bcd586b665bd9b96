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

enum { STAMP_MAX_VIEWS = STAMP_SPLAT_MAPS * SPLAT_CHANNELS + 1 };

/* One thread's way to the rasters of one stamp after another. Starts as {0} with a codec for its reader. */
typedef struct stamp_viewer {
    raster_reader reader;
    const stamp *seen;
    stamp_axes axes;
    rect part;
    struct view_window {
        float *samples;
        size_t capacity;
    } windows[STAMP_MAX_VIEWS];
    size_t view_count;
} stamp_viewer;

void stamp_viewer_free(stamp_viewer *self);

/* Turns to a stamp over part of a page. That ends all earlier views. */
void stamp_viewer_begin(stamp_viewer *self, const stamp *seen, page_key key, rect part);

#define REPEAT_EDGE NAN

/* Reads what the part needs of one of the stamp's rasters, at the level that suits the page. Where that does not span
 * the stamp, samples beyond it are `outside`. */
raster_view stamp_viewer_read(stamp_viewer *self, const raster *source, float outside);
